"""Finds the folders by their special-use flags (RFC 6154), or else by their usual names."""

from collections.abc import Sequence
from dataclasses import dataclass

from imapclient import IMAPClient

from draftd.errors import SetupError
from draftd.providers.mail.imap.labels import is_gmail

_DRAFTS = (
    "drafts, draft, entwürfe, brouillons, borradores, bozze, rascunhos, concepten, utkast, "
    "kladder, luonnokset, kopie robocze, wersje robocze, koncepty, piszkozatok, taslaklar, "
    "черновики, 下書き, 草稿, 草稿箱, 임시보관함"
)
_SENT = (
    "sent, sent items, sent messages, sent mail, gesendet, gesendete elemente, gesendete objekte, "
    "envoyés, éléments envoyés, enviados, elementos enviados, itens enviados, inviata, "
    "posta inviata, verzonden, verzonden items, skickat, sendt, lähetetyt, wysłane, отправленные, "
    "送信済み, 已发送, 보낸편지함"
)
_ARCHIVE = "archive, archives, archiv, archivo, archivio, archief, arquivo, arkiv, архив"
_JUNK = (
    "junk, spam, junk e-mail, junk email, bulk mail, spamverdacht, indésirables, no deseado, спам"
)
_TRASH = (
    "trash, bin, deleted items, deleted messages, papierkorb, gelöschte elemente, corbeille, "
    "éléments supprimés, papelera, cestino, lixeira, prullenbak, papperskorg, kosz, корзина"
)


@dataclass(frozen=True)
class FolderChoice:
    """The folders that the owner configured. Any that is left out is detected."""

    watched: Sequence[str] = ("INBOX",)
    drafts: str | None = None
    sent: str | None = None
    archive: str | None = None
    archives: bool = False


@dataclass(frozen=True)
class Folders:
    """The server's folders by role, best first. Mail programs each add their own of a kind."""

    watched: list[str]
    drafts: list[str]
    sent: list[str]
    archive: list[str]
    junk: list[str]
    trash: list[str]
    received: list[str]
    """Every folder that can hold received mail, Trash and Junk too."""

    @property
    def watched_and_archive(self) -> list[str]:
        """Return the watched folders and, if the inbox is one, the archive."""
        archive = self.archive if "INBOX" in map(str.upper, self.watched) else []
        return list(dict.fromkeys(self.watched + archive))


@dataclass(frozen=True)
class _Folder:
    name: str
    flags: frozenset[bytes]
    plain_name: str
    """The name in lower case, without a leading "INBOX."."""


def find_folders(client: IMAPClient, choice: FolderChoice) -> Folders:
    listed = [
        _Folder(name, flags, name.lower().removeprefix(f"inbox{(delimiter or b'').decode()}"))
        for raw_flags, delimiter, name in client.list_folders()
        if b"\\noselect" not in (flags := frozenset(flag.lower() for flag in raw_flags))
    ]
    # To archive on Gmail is to move to All Mail.
    archive = choice.archive or (_all_mail(listed) if is_gmail(client) else None)
    watched = [_named(listed, name, "folders") for name in choice.watched]
    drafts = _with_role(listed, "drafts", choice.drafts, _DRAFTS)
    sent = _with_role(listed, "sent", choice.sent, _SENT)
    # On Gmail, every other folder is a label on mail that is in one of these.
    unlabelled = [each for each in listed if each.flags & {b"\\all", b"\\trash", b"\\junk"}]
    holders = unlabelled if is_gmail(client) and _all_mail(listed) else listed
    return Folders(
        watched,
        drafts,
        sent,
        archive=_with_role(listed, "archive", archive, _ARCHIVE, is_needed=choice.archives),
        junk=_with_role(listed, "junk", None, _JUNK, is_needed=False),
        trash=_with_role(listed, "trash", None, _TRASH, is_needed=False),
        received=[each.name for each in holders if each.name not in drafts + sent],
    )


def _with_role(
    listed: list[_Folder], role: str, chosen: str | None, usual: str, *, is_needed: bool = True
) -> list[str]:
    if chosen and (is_needed or any(chosen == each.name for each in listed)):
        return [_named(listed, chosen, f"{role}_folder")]
    flagged = [folder.name for folder in listed if f"\\{role}".encode() in folder.flags]
    named = [each.name for name in usual.split(", ") for each in listed if each.plain_name == name]
    if is_needed and not flagged and not named:
        # Creating one would put drafts where the owner's phone does not look.
        raise SetupError(
            f"The server marks no folder as {role.title()}",
            remedy=f"set mailbox.{role}_folder to one of {_names(listed)}",
        )
    return list(dict.fromkeys(flagged + named))


def _all_mail(listed: list[_Folder]) -> str | None:
    return next((folder.name for folder in listed if b"\\all" in folder.flags), None)


def _named(listed: list[_Folder], name: str, setting: str) -> str:
    exact = [folder for folder in listed if folder.name == name]
    alike = [each for each in listed if name.lower() in (each.name.lower(), each.plain_name)]
    if not exact and not alike:
        raise SetupError(
            f'The server has no folder "{name}"',
            remedy=f"set mailbox.{setting} from {_names(listed)}",
        )
    return (exact or alike)[0].name


def _names(listed: list[_Folder]) -> str:
    return ", ".join(f'"{folder.name}"' for folder in listed[:30])
