import pytest

from draftd.providers.engines.encoders.embedder import Embedder
from draftd.providers.engines.local.writer import LocalWriter
from draftd.providers.evidence.docs.files import DocsRoot
from draftd.providers.evidence.docs.search import EmbeddingSearch
from tests.providers.evidence.shelf import Shelf

PAGES = {
    "plans.md": """# Pricing
The Potter plan costs $12 a month. The Workshop plan costs $40 a month for up to eight people.
## Refunds
We refund any payment within 14 days.
## Cancelling your subscription
To cancel your subscription, open Billing and press Cancel.""",
    "firings.md": """# Firings
## Exporting the firing log
To export your firing log as a CSV file:

1. Open Firings.
2. Press Export. The download starts at once.
## Temperature alerts
Temperature alerts are switched on as shown in the screenshot below.
## Error K31
Error K31 means that the temperature probe is unplugged. Plug the probe in and restart the kiln.""",
    "shelves.md": "# Shelf labels\n## Workshop 2 only\nYou can print a label for each shelf.",
    "wheels.md": """# Wheel rental
As the screenshot shows, this needs the Workshop plan.
## Renting out a wheel
You can rent out a pottery wheel by the hour.""",
    "vouchers.md": """# Gift vouchers
You can issue gift vouchers by email.
## Terms
Vouchers come with the yearly plan only.""",
    "waitlist.md": """# Waiting lists
You can keep a waiting list for a full class.
## Terms
They come with the yearly plan only.""",
    "calendar.md": "# Calendar sync\nKiln bookings can be synced to Google Calendar.",
}


@pytest.fixture(scope="package")
def embedder():
    return Embedder()


@pytest.fixture(scope="package")
def search(embedder, tmp_path_factory):
    with Shelf(tmp_path_factory.mktemp("kilnbook")) as shelf:
        for name, text in PAGES.items():
            shelf.write(name, text)
        docs = shelf.open(DocsRoot(shelf.folder, "https://kilnbook.example/help"))
        yield EmbeddingSearch(docs, embedder)


@pytest.fixture(scope="package")
def writer(embedder, search):
    return LocalWriter(embedder, search, "Kilnbook: software for pottery studios")
