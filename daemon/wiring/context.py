"""Opens the mailbox, the state and the sources that a config names."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from draftd.daemon.config.connections import Servers, calendars_of, heartbeat_of, webhook_of
from draftd.daemon.config.schema import Config, DocsEntry, MailboxSettings
from draftd.daemon.config.secrets import IMAP_PASSWORD, secret
from draftd.daemon.core.budget import Budget
from draftd.daemon.core.context import Context, Engine, Meter, utc_now
from draftd.daemon.core.saved_answers import answers_file
from draftd.daemon.core.settings import with_resets
from draftd.daemon.core.terminal import progress
from draftd.daemon.wiring.engines import engine_maker
from draftd.errors import Outage
from draftd.providers.desk.desk import Desk
from draftd.providers.evidence.code import Checkout
from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.library import Docs, LiveSite
from draftd.providers.mail.files import FilesMailbox
from draftd.providers.mail.gmail.token import TOKEN_NAME, Token
from draftd.providers.mail.imap.connection import Account
from draftd.providers.mail.imap.folders import FolderChoice
from draftd.providers.mail.imap.mailbox import ImapMailbox
from draftd.providers.mail.imap.sign_in_pauses import SignInPauses
from draftd.providers.mail.mailbox import Alias, Mailbox, MailboxReader
from draftd.providers.mail.microsoft import App, SavedSignIn
from draftd.state.database import Damaged, blank_database, is_sound, open_database, scratch_copy
from draftd.state.index import DocsIndex
from draftd.state.store import DATABASE_NAME, INDEX_NAME, Store, blank_store, open_store

if TYPE_CHECKING:
    from draftd.daemon.apply.applier import Applier


@contextmanager
def open_context(
    config: Config,
    folder: Path,
    *,
    scratch: bool = False,
    now: Callable[[], datetime] = utc_now,
    docs: AbstractContextManager[Docs] | None = None,
) -> Iterator[Context]:
    """Open everything for reading. With `scratch`, the state is a copy and no alert is posted."""
    with _assemble(config, folder, scratch, now, docs) as (context, _, _):
        yield context


@contextmanager
def open_applier(
    config: Config,
    folder: Path,
    *,
    dry_run: bool = False,
    is_budgeted: bool = True,
    now: Callable[[], datetime] = utc_now,
) -> Iterator["Applier"]:
    """Open everything, with the means to change it unless this is a dry run."""
    with _assemble(config, folder, dry_run, now, None, is_budgeted=is_budgeted) as parts:
        applier = _applier(*parts)
        yield replace(applier, outside=None) if dry_run else applier


@contextmanager
def open_trial(config: Config, folder: Path) -> Iterator["Applier"]:
    """Open the real mailbox and the real model, with a blank state that is thrown away."""
    docs = unsaved_docs(docs_roots(config))
    with _assemble(config, folder, True, utc_now, docs, is_budgeted=False, state=blank_store()) as (
        context,
        mailbox,
        _,
    ):
        yield _applier(context, mailbox, None)


def _applier(context: Context, mailbox: Mailbox, desk: Desk | None) -> "Applier":
    from draftd.daemon.apply.applier import Applier
    from draftd.daemon.apply.outside import Outside

    return Applier(context, Outside(mailbox, desk, context.config, context.store))


@contextmanager
def _assemble(
    config: Config,
    folder: Path,
    scratch: bool,
    now: Callable[[], datetime],
    docs: AbstractContextManager[Docs] | None,
    *,
    is_budgeted: bool = True,
    state: AbstractContextManager[Store] | None = None,
) -> Iterator[tuple[Context, Mailbox, Desk | None]]:
    for root in docs_roots(config):  # what can be checked at no cost is checked now
        root.check()
    with _mending_the_index(config.state.dir), ExitStack() as stack:
        mailbox = stack.enter_context(closing(_mailbox(config, folder, now)))
        store = stack.enter_context(state or open_store(config.state.dir, scratch=scratch))
        config = with_resets(config, store)
        servers = stack.enter_context(Servers(config, folder))
        budget = Budget(config, store.spending, now) if is_budgeted else None
        make_engine = engine_maker(config, folder, meter := Meter(), budget, now)

        def load_engine() -> Engine:
            return make_engine(stack.enter_context(docs or open_docs(config, now)))

        context = Context(
            config,
            mailbox,
            store,
            load_engine,
            meter,
            now,
            checkouts=checkouts(config),
            trackers=servers.trackers(),
            calendars=calendars_of(config, folder),
            desk=(desk := servers.desk()),
            webhook=None if scratch else webhook_of(config, folder),
            heartbeat=None if scratch else heartbeat_of(config, folder),
        )
        yield context, mailbox, desk


@contextmanager
def _mending_the_index(state: Path) -> Iterator[None]:
    try:
        yield
    except Damaged as fault:
        if not (state / INDEX_NAME).exists() or not is_sound(state / DATABASE_NAME):
            raise
        (state / INDEX_NAME).unlink()
        raise Outage(
            "The docs' index was damaged", remedy="the next pass builds it again"
        ) from fault


@contextmanager
def open_docs(config: Config, now: Callable[[], datetime] = utc_now) -> Iterator[Docs]:
    with (
        closing(open_database(config.state.dir / INDEX_NAME, "index")) as index,
        _live(docs_sites(config), now) as sites,
    ):
        yield Docs(all_roots(config), DocsIndex(index), progress, sites)


@contextmanager
def published_docs(config: Config) -> Iterator[Docs]:
    """Open the docs without the saved answers, on a copy of the index that is thrown away."""
    with (
        closing(scratch_copy(config.state.dir / INDEX_NAME, "index")) as index,
        _live(docs_sites(config), utc_now) as sites,
    ):
        yield Docs(docs_roots(config), DocsIndex(index), progress, sites)


@contextmanager
def unsaved_docs(roots: Sequence[DocsRoot], entries: Sequence[DocsEntry] = ()) -> Iterator[Docs]:
    """Open docs with an index in memory only."""
    with closing(blank_database("index")) as index, _live(entries, utc_now) as sites:
        yield Docs(roots, DocsIndex(index), progress, sites)


@contextmanager
def _live(entries: Sequence[DocsEntry], now: Callable[[], datetime]) -> Iterator[list[LiveSite]]:
    with ExitStack() as stack:
        sites: list[LiveSite] = []
        for entry in entries:
            from draftd.providers.evidence.web.site import Site

            sites.append(stack.enter_context(closing(Site(entry.url or "", now, entry.exclude))))
        yield sites


def docs_roots(config: Config) -> list[DocsRoot]:
    private = config.owner.instructions
    return [DocsRoot(each.path, each.url, private) for each in config.knowledge.docs if each.path]


def all_roots(config: Config) -> list[DocsRoot]:
    return [*docs_roots(config), DocsRoot(answers_file(config), may_be_missing=True)]


def docs_sites(config: Config) -> list[DocsEntry]:
    return [each for each in config.knowledge.docs if not each.path]


def checkouts(config: Config) -> list[Checkout]:
    return [Checkout(each.path, each.url) for each in config.knowledge.code]


def open_mailbox(config: Config, folder: Path) -> MailboxReader:
    return _mailbox(config, folder)


def _mailbox(config: Config, folder: Path, now: Callable[[], datetime] = utc_now) -> Mailbox:
    settings = config.mailbox
    if settings.kind == "gmail":
        return _gmail_mailbox(settings, Token.load(config.state.dir / TOKEN_NAME))
    if settings.kind == "imap":
        pauses = SignInPauses(config.state.dir, now)
        return ImapMailbox(_saved_account(config, folder), _folders(settings), pauses.sign_in)
    assert settings.path
    assert settings.drafts
    return FilesMailbox(settings.path, settings.drafts, config.owner.addresses)


def gmail_aliases(settings: MailboxSettings, token: Token) -> list[Alias]:
    with closing(_gmail_mailbox(settings, token)) as mailbox:
        return mailbox.aliases()


def _gmail_mailbox(settings: MailboxSettings, token: Token) -> Mailbox:
    from draftd.providers.mail.gmail.api import Quota
    from draftd.providers.mail.gmail.mailbox import GmailMailbox

    return GmailMailbox(token, settings.base_url, settings.folders, Quota())


def _saved_account(config: Config, folder: Path) -> Account:
    settings = config.mailbox
    if not settings.microsoft_app:
        return imap_account(settings, config.user, secret(IMAP_PASSWORD, folder))
    saved = SavedSignIn(microsoft_app(settings), config.state.dir)
    return replace(imap_account(settings, config.user, ""), token=saved.access_token)


def microsoft_app(settings: MailboxSettings) -> App:
    assert settings.microsoft_app
    return App(settings.microsoft_app, settings.sign_in_url)


def imap_account(settings: MailboxSettings, user: str, password: str) -> Account:
    assert settings.host
    port = settings.port or (993 if settings.security == "tls" else 143)
    return Account(settings.host, port, settings.security, user, password, settings.ca_file)


def _folders(settings: MailboxSettings) -> FolderChoice:
    return FolderChoice(
        settings.folders,
        settings.drafts_folder,
        settings.sent_folder,
        settings.archive_folder,
        archives=bool(settings.archive),
    )
