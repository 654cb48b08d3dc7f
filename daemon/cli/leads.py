"""The commands for leads, for held drafts, and for the owner's assistant."""

from pathlib import Path
from typing import Annotated, Any

import typer

from draftd.daemon.cli.context import AsJson, as_caller, as_daemon
from draftd.daemon.place import Place

app = typer.Typer()
leads = typer.Typer(help="Keep leads, and draft their follow-ups.", no_args_is_help=True)
app.add_typer(leads, name="leads")


def _field(help_: str, *names: str) -> Any:
    return typer.Option(*names, help=help_, show_default=False)


Name = Annotated[str | None, _field("Their name.", "--name")]
Email = Annotated[str | None, _field("Their address.")]
Company = Annotated[str | None, _field("Their company.")]
Status = Annotated[str | None, _field("Any word. won, lost and closed end follow-ups.")]
FollowUp = Annotated[str | None, _field('A date such as 2027-01-31, "today" or "none".')]
Note = Annotated[str | None, _field("What they asked or need.", "--note", "--notes")]


@leads.command()
def add(
    context: typer.Context,
    who: Annotated[str | None, typer.Argument(metavar="NAME", show_default=False)] = None,
    name: Annotated[str | None, typer.Option(hidden=True)] = None,
    email: Email = None,
    company: Company = None,
    status: Status = None,
    follow_up: FollowUp = None,
    note: Note = None,
    as_json: AsJson = False,
) -> None:
    """Add a lead."""
    from draftd.daemon.cli.lead_book import Changes, save_lead

    changes = Changes(who or name, email, company, status, follow_up, note)
    as_daemon(context, lambda place: save_lead(place, None, changes, as_json=as_json))


@leads.command()
def update(
    context: typer.Context,
    lead: Annotated[int, typer.Argument(metavar="ID")],
    name: Name = None,
    email: Email = None,
    company: Company = None,
    status: Status = None,
    follow_up: FollowUp = None,
    note: Note = None,
    as_json: AsJson = False,
) -> None:
    """Change a lead, or add a note."""
    from draftd.daemon.cli.lead_book import Changes, save_lead

    changes = Changes(name, email, company, status, follow_up, note)
    as_daemon(context, lambda place: save_lead(place, lead, changes, as_json=as_json))


@leads.command()
def resume(context: typer.Context, lead: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """Allow outreach again, if a bounce or a request to stop was misread."""
    from draftd.daemon.cli.lead_book import resume_outreach

    as_daemon(context, lambda place: resume_outreach(place, lead))


@leads.command("list")
def list_(context: typer.Context, as_json: AsJson = False) -> None:
    """List the leads."""
    from draftd.daemon.cli.lead_book import list_leads

    as_daemon(context, lambda place: list_leads(place, only_due=False, as_json=as_json))


@leads.command()
def due(context: typer.Context, as_json: AsJson = False) -> None:
    """List the leads whose follow-up is due."""
    from draftd.daemon.cli.lead_book import list_leads

    as_daemon(context, lambda place: list_leads(place, only_due=True, as_json=as_json))


@leads.command("import")
def import_(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="CSV, or SQLite. - is standard input.", readable=False)
    ],
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2027.")
    ] = None,
    open_statuses: Annotated[
        list[str] | None,
        typer.Option("--open", metavar="STATUS", help="A status of yours that may be followed up."),
    ] = None,
) -> None:
    """Import leads. Those that are known are not added again."""
    from draftd.daemon.cli.lead_book import import_leads

    as_caller(
        context,
        lambda place: import_leads(
            place, file, day_first=day_first, open_statuses=open_statuses or []
        ),
    )


@leads.command()
def export(context: typer.Context) -> None:
    """Print the leads as CSV."""
    from draftd.daemon.cli.lead_book import export_leads

    as_daemon(context, export_leads)


@leads.command()
def draft(
    context: typer.Context,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show them, and save nothing.")
    ] = False,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="Only at schedule.follow_ups, for cron.")
    ] = False,
) -> None:
    """Draft a follow-up for each lead that is due."""
    from draftd.daemon.cli.follow_ups import draft_now

    as_daemon(context, lambda place: draft_now(place, dry_run=dry_run, if_due=if_due))


@app.command()
def release(
    context: typer.Context,
    receipt: Annotated[int, typer.Argument(metavar="ID", help="The receipt of a held draft.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Show a held text and, once you confirm, save it in Drafts as it stands."""
    from draftd.daemon.cli.release import release_held

    as_daemon(context, lambda place: release_held(place, receipt, is_confirmed=yes))


@app.command()
def mcp(context: typer.Context) -> None:
    """Serve your own assistant over standard input and output. It has no tool that sends."""

    def serve(place: Place) -> bool:
        from draftd.daemon.config.load import load_config
        from draftd.daemon.mcp.server import build_server

        build_server(load_config(place.config), place.folder).run()
        return True

    as_daemon(context, serve)
