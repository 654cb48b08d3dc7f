"""A person at a real terminal."""

import os

import pexpect


class Terminal:
    def __init__(self, command, folder=None):
        program, *arguments = map(str, command)
        options = {"cwd": folder, "env": os.environ | {"TERM": "dumb"}, "dimensions": (24, 1000)}
        self._child = pexpect.spawn(program, arguments, encoding="utf-8", timeout=120, **options)
        self.screen = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.close(force=True)

    def answer(self, question, text):
        """Wait for a prompt that matches, and type."""
        self._expect(f"{question}[^\n]*: $")
        self._child.sendline(text)

    def consent(self, gmail, **choices):
        """Open the link that is shown, and paste where it leads."""
        link = self._expect(r"(http\S+code_challenge\S+)\s")[1]
        self.answer("Paste it here", gmail.oauth.consent(link, **choices))

    def finish(self):
        self.screen += self._child.read()
        return self._child.wait()

    def _expect(self, pattern):
        self._child.expect(pattern)
        self.screen += self._child.before + self._child.after
        return self._child.match
