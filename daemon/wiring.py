"""Builds the parts from the config. Heavy libraries are imported only where they are needed."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from draftd.daemon.config.load import read_text
from draftd.daemon.config.schema import Config
from draftd.daemon.config.secrets import secret
from draftd.daemon.parts import Engine, Meter, Parts
from draftd.daemon.terminal import progress
from draftd.errors import SetupError
from draftd.providers.engines.prompted import Founder, PromptedEngine
from draftd.providers.evidence.docs import Docs, DocsRoot, EmbeddingSearch, KeywordSearch
from draftd.providers.mail.files import FilesMailbox
from draftd.providers.mail.imap import Account, FolderChoice, ImapMailbox
from draftd.providers.mail.mailbox import Mailbox
from draftd.state.database import open_database
from draftd.state.index import DocsIndex
from draftd.state.store import open_store


@contextmanager
def assemble(config: Config, folder: Path, *, scratch: bool = False) -> Iterator[Parts]:
    """Open everything. `folder` holds the config. What can be checked at no cost is checked now."""
    roots = [DocsRoot(entry.path, entry.url) for entry in config.knowledge.docs]
    for root in roots:
        root.check()
    founder = _founder(config)
    api_key = _api_key(folder) if config.model.engine == "claude" else ""
    meter = Meter()
    with ExitStack() as stack:
        mailbox = stack.enter_context(closing(open_mailbox(config, folder)))
        store = stack.enter_context(open_store(config.state.dir, scratch=scratch))

        def load_engine() -> Engine:
            index = open_database(config.state.dir / "index.db", "index")
            docs = Docs(roots, DocsIndex(stack.enter_context(closing(index))), progress)
            if config.model.engine == "local":
                return _local_engine(docs, config)
            return _claude_engine(docs, config, founder, api_key, meter)

        yield Parts(config, mailbox, store, load_engine, meter)


def open_mailbox(config: Config, folder: Path) -> Mailbox:
    settings = config.mailbox
    if settings.kind == "files":
        assert settings.path
        assert settings.drafts
        return FilesMailbox(settings.path, settings.drafts, config.owner.addresses)
    assert settings.host
    account = Account(
        settings.host,
        settings.port or (993 if settings.security == "tls" else 143),
        settings.security,
        config.user,
        secret("DRAFTD_IMAP_PASSWORD", folder),
        settings.ca_file,
    )
    folders = FolderChoice(
        settings.folders,
        settings.drafts_folder,
        settings.sent_folder,
        settings.archive_folder,
        archives=bool(settings.archive),
    )
    return ImapMailbox(account, folders)


def _founder(config: Config) -> Founder:
    path = config.owner.instructions
    instructions = read_text(path, remedy="check owner.instructions") if path else ""
    return Founder(config.owner.name, config.owner.business, instructions.strip())


def _api_key(folder: Path) -> str:
    key = secret("ANTHROPIC_API_KEY", folder).strip()
    if not key or not key.isascii():
        raise SetupError("ANTHROPIC_API_KEY is not a key", remedy="paste it again")
    return key


def _claude_engine(docs: Docs, config: Config, founder: Founder, key: str, meter: Meter) -> Engine:
    from draftd.providers.engines.claude import Claude

    model = Claude(config.model.name, key, config.model.base_url, meter.add)
    engine = PromptedEngine(model, founder, docs.topics)
    return Engine(writer=engine, checker=engine, docs=KeywordSearch(docs))


def _local_engine(docs: Docs, config: Config) -> Engine:
    from draftd.providers.engines.local import Embedder, LocalWriter, VerbatimChecker

    embedder = Embedder()
    search = EmbeddingSearch(docs, embedder)
    return Engine(LocalWriter(embedder, search, config.owner.business), VerbatimChecker(), search)
