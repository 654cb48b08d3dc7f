"""Faults at chosen moments, put between draftd and a real mailbox."""

from itertools import count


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


def killed_at_step(stop_at):
    """The moments before and after each call are the steps, counted from 0."""
    steps = count()

    def hook(*_):
        if next(steps) == stop_at:
            raise Killed

    return lambda mailbox: Spy(mailbox, hook)


def raising(error):
    def act():
        raise error

    return act
