"""Unpacks zip files, such as Word's and Excel's, without letting one fill the memory."""

import io
import zlib
from collections.abc import Callable, Mapping
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from draftd.errors import DraftdError

MAX_MEMBERS = 20_000


def unpack(
    file: BinaryIO, max_megabytes: int, is_wanted: Callable[[str], bool] = bool
) -> dict[str, bytes]:
    """Return each member's content by its name. One that is not wanted comes back empty."""
    try:
        with ZipFile(file) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            wanted = [each for each in members if is_wanted(each.filename)]
            size = sum(each.file_size for each in wanted)
            if size > max_megabytes * 10**6 or len(members) > MAX_MEMBERS:
                raise DraftdError(
                    f"It unpacks to more than {max_megabytes} MB or {MAX_MEMBERS:,} files",
                    remedy="split it",
                )
            # A member may understate its size, and only these methods stop where they are told to.
            if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in wanted):
                raise BadZipFile
            read = {each.filename: archive.open(each).read(each.file_size) for each in wanted}
            return {each.filename: b"" for each in members} | read
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise DraftdError(
            "It is damaged, or has a password", remedy="save it again, without a password"
        ) from None


def pack(members: Mapping[str, bytes]) -> BinaryIO:
    """Return a zip file of members that were checked, for a library that would not check them."""
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    file.seek(0)
    return file
