import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.providers.evidence.code import without_secrets
from draftd.providers.redaction import redact


@pytest.mark.parametrize(
    "line",
    [
        'password = "@"',
        "DB_PASSWORD: str = '@'",
        "'api_key' => '@',",
        '{"clientSecret": "@"}',
        "const stripeKey = `@`;",
        "export AUTH_TOKEN=@",
        "- **Session token**: @",
        "define('DB_PASS', '@');",
        'os.environ.get("ADMIN_PASSWORD", "@")',
        'if password == "@":',
        'SECRET_KEY = (\n    "@"\n)',
        'token = """\n@\n"""',
        "# the admin password is @",
        "could not reach postgres://app:@@db.internal/main",
        "Authorization: Bearer @",
        "redis://:a/@@cache:6379",
        '{\\"password\\":\\"@\\"}',
        "// staging login: admin / @",
        "curl -u admin:@",
        "<password>@</password>",
        "ENV DB_PASSWORD @",
        'smtp.login("mailer", "@")',
        "- name: DB_PASSWORD\n  value: @",
        "private_key: |\n  first\n  @\nport: 1",
        'API_KEYS = [\n  "first",\n  "@",\n]',
        "https://hooks.slack.com/services/T0/B0/@",
        "GET /reset-password/@",
        "-----BEGIN RSA PRIVATE KEY-----\n@\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_named_secret_is_hidden_though_it_is_plain_words(line):
    assert "marmalade" not in redact(line.replace("@", "tulip-marmalade", 1))


@pytest.mark.parametrize(
    "value",
    [
        "sk_" + "live_abcdefghijklmnop",
        "ghp_" + "a1B2c3D4e5F6g7H8",
        "AKIA" + "ABCDEFGHIJKLMNOP",
        "9f86d081884c7d659a2feaa0c55ad015",
        "mara@other.example",
        "mara%40other.example",
        "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "2001:db8:85a3::8a2e:370:7334",
        "(415) 555-0132",
        "203.0.113.9",
        "+49 30 1234567",
        "4242 4242 4242 4242",
        "DE89 3704 0044 0532 0130 00",
    ],
)
def test_a_token_or_a_persons_detail_is_hidden_without_a_name(value):
    assert redact(f"It failed for {value} today") == "It failed for [hidden] today"


@pytest.mark.parametrize(
    "line",
    [
        "PASSWORD_MIN_LENGTH = 12",
        "MAX_ROWS = 100000",
        "TOKEN_TTL_SECONDS = 3600",
        "MAX_UPLOAD_BYTES = 10485760",
        "'token' => 'This password reset token is invalid.',",
        "'required|mimes:csv,xlsx|max:10240', '/api/v1/export', 'err_k31_overlap'",
        "Your password is too short (E104)",
        "Auth: down",
        "key: KET-42",
        "kettle@2.14.1 on Chrome 131.0.0.0 at 06:00:00",
        'raise ExportError("E417", "the month is still open")',
        'FORMATS = ["csv", "xlsx"]',
        "InvalidTokenError: the link has expired",
    ],
)
def test_what_an_engineer_needs_is_kept(line):
    assert without_secrets(line) == line


@pytest.mark.parametrize("line", ['FALLBACK = "Hunter2!x"', "BACK_DOOR = 48211937"])
def test_in_code_an_odd_value_is_hidden_whatever_its_name(line):
    assert without_secrets(line).endswith("= [hidden]")


@given(st.lists(st.sampled_from(["key", " = ", '"', '"""', "\n", "x1", "(", "-----BEGIN A-----"])))
def test_lines_keep_their_numbers(parts):
    text = "".join(parts)
    assert without_secrets(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "1",
        "key",
        "a.",
        '"',
        "key=(",
        "a@",
        "\\",
        " ",
        "key:\n",
        "a:",
        "://a:",
        "A",
        "sk-",
        "key=['a',",
    ],
)
def test_no_text_takes_long(piece):
    began = time.process_time()
    without_secrets(piece * (300_000 // len(piece)))
    assert time.process_time() - began < 5
