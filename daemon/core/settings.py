"""The choices of `init` that a note can set back to their defaults."""

from dataclasses import dataclass

from draftd.daemon.config.schema import Config, DraftSettings
from draftd.state.corrections import OwnerRule, RuleKind
from draftd.state.store import Store

WHEN_RESET = {
    "drafts": "drafts are on",
    "addresses": "mail to all your addresses is handled",
    "history": "the 30-day rule skips every new conversation",
}


@dataclass(frozen=True)
class Choice:
    name: str
    """The word by which a note names it."""
    summary: str
    rule: OwnerRule


def choices_in(config: Config) -> list[Choice]:
    """Return the choices in which a config differs from the defaults."""
    drafts, served = config.drafts, ", ".join(config.mailbox.only_to)
    until = f" until {drafts.start}" if drafts.enabled else ""
    found = {
        "drafts": (drafts != DraftSettings() and repr(drafts), f"Drafts are off{until}"),
        "addresses": (served, f"Only mail to {served} is handled"),
        "history": (
            config.history.skip != "address" and config.history.skip,
            f"New questions get a draft even within {config.history.days} days of your last mail",
        ),
    }
    return [
        Choice(name, text, OwnerRule(RuleKind.RESET, name, value))
        for name, (value, text) in found.items()
        if value
    ]


def with_resets(config: Config, store: Store) -> Config:
    """Return the config as the owner's notes have changed it."""
    rules = store.rules.of(RuleKind.RESET)
    reset = {each.name for each in choices_in(config) if each.rule in rules}
    defaults = {
        "drafts": ("drafts", DraftSettings()),
        "addresses": ("mailbox", config.mailbox.model_copy(update={"only_to": ()})),
        "history": ("history", config.history.model_copy(update={"skip": "address"})),
    }
    return config.model_copy(update=dict(map(defaults.__getitem__, reset)))
