"""Faults at chosen moments, put between draftd and a real mailbox."""


class Killed(BaseException):
    """Passes every handler, as a kill does."""


class Spy:
    """Stands before a mailbox, and calls `hook(method, "before" | "after")` around each call."""

    def __init__(self, mailbox, hook):
        self._mailbox, self._hook = mailbox, hook

    def __getattr__(self, name):
        def call(*arguments, **options):
            self._hook(name, "before")
            result = getattr(self._mailbox, name)(*arguments, **options)
            self._hook(name, "after")
            return result

        return call


def at(moment, act):
    return lambda mailbox: Spy(mailbox, lambda *now: now == moment and act())


def raising(error):
    def act():
        raise error

    return act
