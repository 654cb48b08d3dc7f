"""Builds the parts from the config. Heavy libraries are imported only where they are needed."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from draftd.daemon.config.load import read_text
from draftd.daemon.config.schema import Config, MailboxSettings
from draftd.daemon.config.secrets import API_KEY, IMAP_PASSWORD, secret
from draftd.daemon.parts import Engine, Meter, Parts
from draftd.daemon.terminal import progress
from draftd.providers.engines.prompted import Founder, PromptedEngine
from draftd.providers.evidence.docs import Docs, DocsRoot, EmbeddingSearch, KeywordSearch
from draftd.providers.mail.files import FilesMailbox
from draftd.providers.mail.gmail.token import TOKEN_NAME, Token
from draftd.providers.mail.imap import Account, FolderChoice, ImapMailbox
from draftd.providers.mail.mailbox import Mailbox
from draftd.state.database import open_database
from draftd.state.index import DocsIndex
from draftd.state.store import open_store


@contextmanager
def assemble(config: Config, folder: Path, *, scratch: bool = False) -> Iterator[Parts]:
    """Open everything. `folder` holds the config. What can be checked at no cost is checked now."""
    roots = docs_roots(config)
    for root in roots:
        root.check()
    make_engine = engine_maker(config, folder, meter := Meter())
    with ExitStack() as stack:
        mailbox = stack.enter_context(closing(open_mailbox(config, folder)))
        store = stack.enter_context(open_store(config.state.dir, scratch=scratch))

        def load_engine() -> Engine:
            index = open_database(config.state.dir / "index.db", "index")
            return make_engine(
                Docs(roots, DocsIndex(stack.enter_context(closing(index))), progress)
            )

        yield Parts(config, mailbox, store, load_engine, meter)


def docs_roots(config: Config) -> list[DocsRoot]:
    private = config.owner.instructions
    return [DocsRoot(entry.path, entry.url, private) for entry in config.knowledge.docs]


def open_mailbox(config: Config, folder: Path) -> Mailbox:
    settings = config.mailbox
    if settings.kind == "gmail":
        return gmail_mailbox(settings, Token.load(config.state.dir / TOKEN_NAME))
    if settings.kind == "imap":
        account = imap_account(settings, config.user, secret(IMAP_PASSWORD, folder))
        return ImapMailbox(account, _folders(settings))
    assert settings.path
    assert settings.drafts
    return FilesMailbox(settings.path, settings.drafts, config.owner.addresses)


def gmail_mailbox(settings: MailboxSettings, token: Token) -> Mailbox:
    from draftd.providers.mail.gmail.mailbox import GmailMailbox
    from draftd.providers.mail.gmail.quota import Quota

    return GmailMailbox(token, settings.base_url, settings.folders, Quota())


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


def engine_maker(config: Config, folder: Path, meter: Meter) -> Callable[[Docs], Engine]:
    """Read the key and the instructions now, and leave the loading for later."""
    path = config.owner.instructions
    instructions = read_text(path, remedy="check owner.instructions") if path else ""
    if config.model.engine == "local":
        return partial(_local_engine, config)
    rules = re.sub(r"(?s)<!--.*?-->", "", instructions)
    founder = Founder(config.owner.name, config.owner.business, rules.strip())
    return partial(_claude_engine, config, founder, secret(API_KEY, folder), meter)


def _claude_engine(config: Config, founder: Founder, key: str, meter: Meter, docs: Docs) -> Engine:
    from draftd.providers.engines.claude import Claude

    model = Claude(config.model.name, key, config.model.base_url, meter.add)
    engine = PromptedEngine(model, founder, docs.topics)
    return Engine(writer=engine, checker=engine, docs=KeywordSearch(docs))


def _local_engine(config: Config, docs: Docs) -> Engine:
    from draftd.providers.engines.local import Embedder, LocalWriter, VerbatimChecker

    embedder = Embedder()
    search = EmbeddingSearch(docs, embedder)
    return Engine(LocalWriter(embedder, search, config.owner.business), VerbatimChecker(), search)
