import pytest

from draftd.daemon.verify.privacy import Privacy
from draftd.evidence import Passage, PassageKind
from draftd.providers.engines.engine import Claim
from tests.support.scripted import PLANS
from tests.support.verifiers import objection

CODE = Passage(
    "// Opens in Excel since Monday. Special-cased for Initech.\n"
    "if ($shift->state == 'approved') { return label('Download', max_rows); }",
    "app/export.php:1-2",
    "1",
    PassageKind.CODE,
)
DOCS = Passage("Send the api_key header.", "api.md", "1")
PRIVACY = Privacy([CODE, DOCS, PLANS], "A TypeError in my start_time column. Is it max_rows?")


@pytest.mark.parametrize(
    "line",
    [
        "Only approved shifts are exported, and you can download them for Excel.",
        "Have a good Monday!",
        "Sorry about the TypeError in your start_time column.",
        "Send the api_key header with your invoice(s), under Settings => Billing, for $29.",
    ],
)
def test_plain_words_and_the_customers_own_terms_pass(line):
    assert PRIVACY.leak_in(Claim(line)) is None


@pytest.mark.parametrize(
    "line",
    [
        "Yes, it is max_rows.",
        "We did the same for Initech.",
        "if ($n > 5000) { abort(403); }",
        "const limit = 5000",
        "UPDATE users SET plan",
        "at handle (/srv/app/export.mjs:12:5)",
        "See app/Jobs/Export.php line 42.",
        "https://db.example/x?token=sk_" + "live_abcd1234efgh",
    ],
)
def test_code_keys_and_other_customers_do_not(line):
    assert PRIVACY.leak_in(Claim(line))


def test_docs_may_be_copied_with_their_code():
    assert objection(DOCS.text, DOCS.text) is None
