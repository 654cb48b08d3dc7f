"""The small changes that the rules on wording must catch, and the rewordings that they let be."""

import time

import pytest

from draftd.evidence import Passage
from draftd.providers.engines.engine import Claim
from draftd.providers.engines.wording.checker import fault_in
from draftd.providers.engines.wording.comparison import SentenceContext
from draftd.providers.evidence.quotes import Quoted
from draftd.providers.grammar.parse import parse
from tests.support.verifiers import objection

SEAT = "The Team plan costs €79 per user per month, excluding VAT."
REFUND = "Refunds arrive within 5 business days."
TWO = "Solo allows 1,000 requests a day and Team allows 20,000."
ROWS = (
    "- Plan: Solo; Price: $9 per month; Seats: 1\n- Plan: Team; Price: $29.50 per month; Seats: 5"
)
FREE_YEARLY = "It is free for those who are billed yearly."
UNSUPPORTED = "These are not supported:\n- Exporting to PDF\n- Faxes"
RESTORE = "You can restore a rota. This works only during the first week."
SSO = "Single sign-on is available only on Team."
CALLS = "Support answers from 08:30 to 17:00, until 2027-01-31."


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Team is 79 EUR a month for each user, before VAT.", SEAT),
        ("Each seat on Team costs seventy-nine euros monthly, plus VAT.", SEAT),
        ("Der Team-Tarif kostet 79,00 € pro Nutzer und Monat, zzgl. MwSt.", SEAT),
        ("Le forfait Team coûte 79 € HT par utilisateur et par mois.", SEAT),
        ("Your refund takes up to five working days.", REFUND),
        ("Die Erstattung ist innerhalb von fünf Werktagen da.", REFUND),
        ("El reembolso se recibe en 5 días hábiles.", REFUND),
        ("Mit Solo sind 1.000 Anfragen pro Tag möglich.", TWO),
        ("On Team you get 20k requests per day.", TWO),
        ("Team allows 20 000 daily requests, and Solo 1000.", TWO),
        ("Team costs 29.5 dollars a month.", ROWS),
        ("You need Team for single sign-on.", SSO),
        ("Support answers from 8:30 am to 5 pm until January 31, 2027.", CALLS),
        ("Der Support ist bis zum 31.01.2027 von 8:30 bis 17 Uhr da.", CALLS),
        ("There is no charge for exports.", "Exports are free."),
        ("Files can be 15 MB at most.", "A file must not exceed 15 MB."),
        ("It needs iOS 16 or Android 11 at minimum.", "It needs at least iOS 16 or Android 11."),
        ("Logs are kept for two years.", "Logs are kept for 24 months."),
        ("There is a $3 fee per parcel.", "The fee is $3 per parcel."),
        ("Prices don't include VAT.", "Prices exclude VAT."),
        ("It takes between five and ten days.", "It takes 5 to 10 days."),
        ("It takes at least 5 days.", "It takes 5 to 10 days."),
        ("It syncs as long as the app is open.", "It syncs only while the app is open."),
        ("Charities get 20% off.", "Nonprofits get 20% off."),
        ("Exporting to PDF is not supported.", UNSUPPORTED),
        (RESTORE, RESTORE),
        ("If a payment doesn't go through, we retry it.", "We retry a failed payment."),
        (
            "Once a parcel is scanned, you can't void it.",
            "A parcel cannot be voided after it is scanned.",
        ),
        ("You don't pay until the parcel is scanned.", "You pay only when the parcel is scanned."),
        ("Each text costs 20 cents.", "A text costs €0.20."),
        ("Team costs 19 EUR.", "Solo and Team cost 9 EUR and 19 EUR respectively."),
        ("Open Reports to export.", "If you want to export, open Reports."),
    ],
)
def test_an_equal_statement_passes(claim, source):
    assert objection(claim, source) is None


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        ("Team costs €79 per month, excluding VAT.", SEAT, "counted per"),
        ("Team costs €29 per location.", "Team costs €29 for 3 locations.", "counted per"),
        ("Team costs €79 per project per month, excluding VAT.", SEAT, "counted per"),
        ("Team costs €79 per user per year, excluding VAT.", SEAT, "per year"),
        ("Team costs €79 per user, excluding VAT.", SEAT, "per month"),
        ("Team costs €79 per user per month.", SEAT, "excluding tax"),
        ("Team costs $79 per user per month, excluding VAT.", SEAT, "79 $"),
        ("Team costs 79 CZK per user per month, excluding VAT.", SEAT, "CZK"),
        ("Team costs 79k EUR per user per month, excluding VAT.", SEAT, "79k"),
        (
            "Solo costs €79 per user per month, excluding VAT.",
            f"{SEAT} The Solo plan is free.",
            "plan",
        ),
        ("It costs €79 per user per month, excluding VAT.", SEAT, "which plan"),
        ("Der Team-Tarif kostet 79 € pro Monat, zzgl. MwSt.", SEAT, "counted per"),
        ("Refunds arrive within 5 days.", REFUND, "business days"),
        ("Die Erstattung ist innerhalb von 5 Tagen da.", REFUND, "business days"),
        ("Refunds arrive after 5 business days.", REFUND, "within"),
        ("Solo allows 20,000 requests a day.", TWO, "something else"),
        ("Solo and Team allow 20,000 requests a day.", TWO, "something else"),
        ("Solo costs $29.50 per month.", ROWS, "another plan"),
        (
            "Team costs 9 EUR.",
            "Solo and Team cost 9 EUR and 19 EUR respectively.",
            "something else",
        ),
        ("You get 40 locations.", "You get 3 locations and 40 staff.", "something else"),
        ("You get 40 staff.", "You get up to 40 staff.", "up to"),
        ("You get at least 40 staff.", "You get up to 40 staff.", "up to"),
        ("You get one location.", "You get three locations.", "none of its quotes"),
        ("Single sign-on is available on Team.", SSO, "only"),
        ("Exports work only in Chrome.", "Exports work in Chrome.", "only"),
        ("Exports work in any browser.", "Exports work in Chrome.", "any"),
        ("Imports take an hour.", "Imports usually take an hour.", "usually"),
        ("The fee is returned.", "The fee is returned if you win the dispute.", "condition"),
        ("You can undo an import.", "An import can be undone within 24 hours.", "condition"),
        ("It is free for those who are not billed yearly.", FREE_YEARLY, '"not"'),
        (
            "It is sent at the scan, when you print.",
            "It is sent at the scan, not when you print.",
            "not",
        ),
        ("Version 2028 ends in 2028.", "Version 1 ends in 2028.", "twice"),
        ("Logs are kept for one month.", "Logs are kept for 30 days.", "1 months"),
        ("It takes 5 days.", "It takes 5 to 10 days.", "at least 5"),
        ("The fee is €0.25.", "The fee is 1.5% + €0.25.", "only one of them"),
        ("You get 20% off.", "Nonprofits get 20% off.", "Nonprofits"),
        ("Exports are free.", "During the trial, exports are free.", "the trial"),
        ("Phone support is available.", "Phone support is available to schools.", "schools"),
        ("It is free if you pay.", "It is free if you pay before the renewal date.", "condition"),
        ("Files are recoverable.", "Files may be recoverable.", "possibly"),
        ("Printers work.", "Some printers work.", "some"),
        ("Offline mode is added in spring.", "We plan to add offline mode in spring.", "planned"),
        ("You can export to PDF.", UNSUPPORTED, "stands under"),
        ("You can restore a rota.", RESTORE, "leaves out"),
        ("Plus includes audit logs.", "Plus includes boards. Premium adds audit logs.", "plan"),
        ("Sie können Daten exportieren.", "Only admins can export. Rotas are free.", "only"),
        ("Your refund has been issued.", "Refunds are issued.", "promise"),
        ("We are issuing your refund.", "Refunds are issued.", "promise"),
        ("I can unlock your account.", "Accounts are unlocked by support.", "promise"),
        ("We accept cheques.", "We do not accept cheques.", '"not"'),
        ("You can't export invoices.", "You can export invoices.", '"not"'),
        ("It works with Quickbase.", "It works with QuickBooks.", "Quickbase"),
        ("QuickBooks is supported.", "Quickbase is supported.", "QuickBooks"),
        ("It is due on Friday.", "It is due soon.", "Friday"),
        ("You get five locations.", "It covers three locations.", "none of its quotes"),
        ("I'll refund the 79 EUR.", SEAT, "promise"),
        ("We'll refund you.", "We'll email you a link.", "promise"),
        ("I’ve checked your account.", SEAT, "promise"),
        ("Il piano Team costa 79 € per utente e non ha alcun limite.", SEAT, "its language"),
        ("It works with Shopify.", "It works with Wix.", "Shopify"),
        ('Press "Delete all".', "Press Export.", "Delete all"),
        ("Support answers until 1 January 2027.", CALLS, "january 1"),
    ],
)
def test_a_small_change_is_struck_and_named(claim, source, reason):
    assert reason in objection(claim, source)


def test_a_plan_that_only_the_heading_names_must_be_named():
    source, title = "You get 5 GB of storage.", "Storage > Solo plan"
    assert "which plan" in objection(source, source, title)
    assert "another plan" in objection(
        "On Team you get 5 GB of storage.", f"{source} More is sold on Team.", title
    )
    assert objection("Solo gives you 5 GB of storage.", source, title) is None


@pytest.mark.parametrize("flood", ["1, " * 300, "two EUR and " * 150, "a." * 10_000], ids=len)
def test_an_endless_sentence_is_struck_without_being_compared(flood):
    for claim, source in ((f"It costs {flood}", SEAT), (SEAT, f"It costs {flood}")):
        quoted = Quoted(Passage(source, "docs.md", "1"), (source,))
        assert "too long" in fault_in(Claim(claim, (quoted,)), SentenceContext())
        assert objection(claim, source)


def test_a_long_word_takes_no_quadratic_time():
    started = time.process_time()
    parse("a" * 30_000, "en")
    assert time.process_time() - started < 3
