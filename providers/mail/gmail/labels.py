"""Maps the names of Gmail's labels to their ids, which are all that the API takes."""

from collections.abc import Iterable, Set
from contextlib import suppress

from draftd.errors import SetupError
from draftd.providers.mail.gmail.api import GmailApi
from draftd.providers.mail.gmail.faults import Rejected
from draftd.providers.mail.gmail.resources import GmailLabel, Listing, Resource
from draftd.providers.mail.mailbox import LABEL_PARENT, NESTED_LABELS, Label

_WHITE, _BLACK, _GREY = "#ffffff", "#000000", "#999999"
# Background and text, from the only colours that Gmail takes.
_COLOURS = {
    LABEL_PARENT: (_GREY, _WHITE),
    Label.URGENT.nested: ("#fb4c2f", _WHITE),
    Label.PROSPECT.nested: ("#4a86e8", _WHITE),
    Label.NOISE.nested: (_GREY, _WHITE),
    Label.DRAFTED.nested: ("#16a766", _WHITE),
    Label.SKIPPED.nested: (_GREY, _WHITE),
    Label.HELD.nested: ("#fad165", _BLACK),
    Label.NEEDS_YOU.nested: ("#ffad47", _BLACK),
    Label.OUTDATED.nested: ("#fad165", _BLACK),
    Label.REDRAFT.nested: ("#a479e2", _WHITE),
    Label.DONE.nested: ("#16a766", _WHITE),
}


class LabelIds:
    def __init__(self, api: GmailApi) -> None:
        self._api = api
        self._listed: dict[str, GmailLabel] = {}

    def refresh(self) -> None:
        labels = self._api.call("labels.list", Listing).labels
        self._listed = {label.name.lower(): label for label in labels}

    def ids(self, names: Iterable[str]) -> list[str]:
        """Return the ids of the named labels that exist."""
        if not self._listed:
            self.refresh()
        return [label.id for name in names if (label := self._listed.get(name.lower()))]

    def watched(self, names: Iterable[str]) -> list[str]:
        for name in names:
            if not self.ids([name]):
                known = ", ".join(f'"{each.name}"' for each in list(self._listed.values())[:50])
                raise SetupError(
                    f'Gmail has no label "{name}"', remedy=f"set mailbox.folders from {known}"
                )
        return self.ids(names)

    def draftd_labels(self, ids: Set[str]) -> frozenset[Label]:
        if not ids <= {label.id for label in self._listed.values()}:
            self.refresh()
        return frozenset(label for label in Label if not ids.isdisjoint(self.ids([label.nested])))

    def missing(self) -> list[str]:
        return [name for name in NESTED_LABELS if not self.ids([name])]

    def create(self) -> None:
        """Create the missing labels, the parent first. The owner's own colours stay."""
        if not (missing := self.missing()):
            return
        for name in missing:
            background, text = _COLOURS[name]
            body = {"name": name, "color": {"backgroundColor": background, "textColor": text}}
            with suppress(Rejected):  # it was made meanwhile, or is found missing when it is used
                self._api.call("labels.create", Resource, body=body)
        self.refresh()
