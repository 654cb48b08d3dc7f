"""Runs pymap on loopback: `pymap_server.py ROOT PORT PASSWORD`.

Each line on standard input names a user to create, and is answered once that user can sign in.
"""

import asyncio
import sys
from argparse import Namespace
from contextlib import AsyncExitStack

from pymap.backend.maildir import Identity, MaildirBackend
from pymap.imap import IMAPService
from pymap.user import Passwords, UserMetadata
from pysasl.hashing import BuiltinHash


async def serve(root, port, password):
    unset = ("cert", "key", "passlib_cfg", "proxy_protocol", "inherited_sockets", "concurrency")
    arguments = Namespace(
        host="127.0.0.1",
        port=port,
        base_dir=root,
        layout="++",
        colon=None,
        debug=False,
        tls=False,
        **dict.fromkeys(unset),
    )
    backend, config = await MaildirBackend.init(arguments)
    config.hash_context = BuiltinHash(rounds=1)  # more would take longer than most tests
    config.apply_context()
    hashed = await Passwords(config).hash_password(password)
    async with AsyncExitStack() as stack:
        await IMAPService(backend, config).start(stack)
        while user := (await asyncio.to_thread(sys.stdin.readline)).strip():
            identity = Identity(config, backend.login.tokens, user, None, {"admin"})
            await identity.set(UserMetadata(config, user, password=hashed))
            print("ready", flush=True)


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1], int(sys.argv[2]), sys.argv[3]))
