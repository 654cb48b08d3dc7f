"""Installs uv into a folder, with nothing but Python: Debian's comes without pip and venv."""

import hashlib
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

UV = "uv==0.14.0"
PIP_URL = (
    "https://files.pythonhosted.org/packages/44/3c/"
    "d717024885424591d5376220b5e836c2d5293ce2011523c9de23ff7bf068/pip-25.3-py3-none-any.whl"
)
PIP_SHA256 = "9655943313a94722b7774661c21049070f6bbb0a1516bf02f7c8d5d9201514cd"


def borrow_pip(folder: Path) -> str:
    """pip runs straight from its wheel."""
    with urlopen(PIP_URL, timeout=120) as response:
        wheel = response.read()
    if hashlib.sha256(wheel).hexdigest() != PIP_SHA256:
        sys.exit(f"{PIP_URL} does not match its checksum; try again, or install pip.")
    (folder / "pip.whl").write_bytes(wheel)
    return str(folder / "pip.whl" / "pip")


def main(target: str) -> int:
    print(f"Fetching {UV}, and with it draftd's libraries.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        pip = ["-m", "pip"] if find_spec("pip") else [borrow_pip(Path(folder))]
        install = ["install", "-qq", "--disable-pip-version-check", "--upgrade", "--target"]
        return subprocess.call([sys.executable, *pip, *install, target, UV])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
