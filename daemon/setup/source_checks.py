"""`doctor`'s checks of the docs, the code, the MCP servers and the alerts."""

import mimetypes
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path, PurePosixPath

from draftd.daemon.config.connections import Servers, heartbeat_of, webhook_of
from draftd.daemon.config.schema import Config, DocsEntry
from draftd.daemon.config.servers import EvidenceServer, Section
from draftd.daemon.core.terminal import progress
from draftd.daemon.report.sections import fill
from draftd.daemon.wiring.context import checkouts, docs_roots, docs_sites, unsaved_docs
from draftd.errors import DraftdError, SetupError
from draftd.findings import Finding, Severity
from draftd.printable import counted
from draftd.providers.evidence.code import Checkout
from draftd.providers.evidence.docs.files import (
    NOT_LISTED,
    OLD_WORD_FORMAT,
    UNKNOWN_FORMAT,
    DocsRoot,
)
from draftd.providers.evidence.docs.library import Docs
from draftd.providers.evidence.docs.published import LeftOut
from draftd.state.database import copy_or_blank
from draftd.state.index import DocsIndex
from draftd.state.store import INDEX_NAME

Check = tuple[str, Iterator[Finding]]
_SITE_FILES = {
    ".css",
    ".scss",
    ".js",
    ".jsx",
    ".ts",
    ".tsx",
    ".map",
    ".webp",
    ".woff",
    ".woff2",
    ".ttf",
}


def checks(config: Config, folder: Path, today: date) -> Iterator[Check]:
    roots = docs_roots(config)
    yield from (("docs", _files(root, roots, config.state.dir / INDEX_NAME)) for root in roots)
    yield from (("docs", _site(each)) for each in docs_sites(config))
    yield from (("code", _code(checkout)) for checkout in checkouts(config))
    yield from (("mcp", _tracker(each, Servers(config, folder))) for each in config.knowledge.mcp)
    yield "desk", _desk(Servers(config, folder))
    yield from (("report", _section(each, config, folder, today)) for each in config.report.section)
    yield "alerts", _alerts(config, folder)


def _files(root: DocsRoot, roots: Sequence[DocsRoot], index: Path) -> Iterator[Finding]:
    """On a copy of the index, so that only the files which have changed are read."""
    with closing(copy_or_blank(index, "index")) as copy:
        docs = Docs([root], DocsIndex(copy), progress, is_part=True)
        pages, left_out = docs.places(), docs.left_out()
    inner = (each for each in roots if each != root and each.base.is_relative_to(root.base))
    listed = {root.place_of(file.path) for each in inner for file in each.files()}
    left_out = [each for each in left_out if each.place not in listed]
    if not pages:
        yield from _left_out_findings(left_out)
        raise SetupError(
            f"No page could be read in {root.path}",
            remedy="check knowledge.docs, and that all users may read the files (chmod -R a+rX)",
        )
    yield Finding("docs", f"{counted(len(pages), 'page')} in {root.path}")
    yield from _told_findings(pages)
    yield from _left_out_findings(left_out)


def _site(entry: DocsEntry) -> Iterator[Finding]:
    with unsaved_docs([], [entry]) as docs:
        pages, left_out, outages = docs.places(), docs.left_out(), docs.outages()
    if outages and not pages:
        raise DraftdError(
            outages[0],
            remedy="give the address that a browser ends on, without a sign-in or noindex",
        )
    if len(pages) == 1:
        outages.append("if it has more, give the address that they are all below, or their files")
    text = "; ".join([f"{counted(len(pages), 'page')} at {entry.url}", *outages])
    yield Finding("docs", text, Severity.WARNING if outages else Severity.OK)
    yield from _told_findings(pages)
    yield from _left_out_findings(left_out)


def _code(checkout: Checkout) -> Iterator[Finding]:
    files = counted(len(checkout.files), "file")
    yield Finding("code", f"{files} may be read in {checkout.name}, at {checkout.commit[:10]}")


def _tracker(settings: EvidenceServer, servers: Servers) -> Iterator[Finding]:
    with servers:
        servers.open(settings.name, settings, settings.tools).require(*settings.tools)
        yield Finding("mcp", f"{settings.name} offers {', '.join(settings.tools)}")
        yield from _unmarked("mcp", servers)


def _unmarked(topic: str, servers: Servers) -> Iterator[Finding]:
    for server in servers.opened:
        if tools := server.unmarked():
            text = f"{server.name} does not mark these as read-only: {', '.join(tools)}"
            text += ". Make sure that they change nothing."
            yield Finding(topic, text, Severity.WARNING)


def _desk(servers: Servers) -> Iterator[Finding]:
    with servers:
        if (desk := servers.desk()) is None:
            return
        desk.check_archive()
        threads = desk.threads()
        text = counted(len(threads), "open thread")
        for thread in threads[:1]:
            lines, address = desk.read(thread.id), desk.visitor(thread.id).address
            timed = "" if all(line.at for line in lines) else " without times"
            text += f"; the first has {counted(len(lines), 'line')}{timed}"
            text += f", and {'an' if address else 'no'} address"
        yield Finding("desk", text)
        yield from _unmarked("desk", servers)


def _section(section: Section, config: Config, folder: Path, today: date) -> Iterator[Finding]:
    with Servers(config, folder) as servers:
        filled = fill(section, servers, config, today)
        warnings = [] if filled.fault else list(_unmarked("report", servers))
    text = filled.fault or f"{section.title} has {counted(len(filled.records), 'line')}"
    yield Finding("report", text, Severity.WARNING if filled.fault else Severity.OK)
    yield from warnings


def _alerts(config: Config, folder: Path) -> Iterator[Finding]:
    """Post a test line. The heartbeat is not pinged, which would vouch for a dead daemon."""
    heartbeat_of(config, folder)
    if webhook := webhook_of(config, folder):
        webhook.post("This is a test, from `draftd doctor`.")
        yield Finding("alerts", "a test line went to the webhook")


def _told_findings(places: Sequence[str]) -> Iterator[Finding]:
    """Yield a line for each folder, with its pages."""
    by_folder = defaultdict(list)
    for place in places:
        folder, slash, name = place.rstrip("/").rpartition("/")
        by_folder[folder + slash].append(name)
    for folder, names in by_folder.items():
        yield Finding("public", f"{folder} {', '.join(names)}".strip())


def _left_out_findings(left_out: Sequence[LeftOut]) -> Iterator[Finding]:
    """Name each file with its reason. Pictures and the like are only counted."""
    counted = Counter[str]()
    for each in left_out:
        path = PurePosixPath(each.place)
        if each.reason == UNKNOWN_FORMAT and _holds_no_text(path):
            counted[path.suffix.lower() or path.name] += 1
        else:
            is_unread = each.reason in (UNKNOWN_FORMAT, NOT_LISTED, OLD_WORD_FORMAT)
            severity = Severity.WARNING if is_unread else Severity.OK
            yield Finding("left out", f"{each.place}: {each.reason}", severity)
    if counted:
        kinds = ", ".join(f"{count} {kind}" for kind, count in counted.most_common())
        yield Finding("left out", f"pictures and a site's own files: {kinds}")


def _holds_no_text(path: PurePosixPath) -> bool:
    kind = (mimetypes.guess_type(path.name)[0] or "").partition("/")[0]
    is_hidden = path.name.startswith((".", "_"))
    return is_hidden or kind in ("image", "audio", "video") or path.suffix.lower() in _SITE_FILES
