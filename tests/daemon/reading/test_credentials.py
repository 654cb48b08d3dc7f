import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from draftd.daemon.reading.credentials import without_credentials
from tests.daemon.reading.mails import mail

SIGNS = string.ascii_letters + string.digits
tokens = st.builds(
    lambda random, length: "".join(random.choices(SIGNS, k=length)),
    st.randoms(use_true_random=True),
    st.integers(24, 64),
)


@pytest.mark.parametrize(
    "link",
    [
        "https://shop.example/konto/neu?t={}",
        "https://shop.example/r/{}/",
        "<https://shop.example/in#access={}&lang=fi>",
        "https://shop.example/go?to=https%3A%2F%2Fshop.example%2Fr%2F{}",
        "shop://in/{}",
    ],
)
@given(token=tokens)
def test_a_token_in_a_link_is_hidden_wherever_it_stands(link, token):
    found = mail(f"Napsauta {link.format(token)}\n\n> {link.format(token)}")
    assert token not in repr(found)
    assert "shop" in found.text


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("481516", "Ihr Bestätigungscode lautet {}."),
        ("481 516", "Votre code de connexion : {}"),
        ("481516", "{} es tu código de acceso"),
        ("4815", "Twój kod: {}"),
        ("481516", "認証コードは{}です。"),
        ("48151623", "Ваш код подтверждения {}"),
        ("481516", "Tässä, ole hyvä:\n\n{}\n\nKiitos"),
        ("7K2-P9Q", "Enter this code to sign in:\n\n{}"),
        ("k7Qz2mXv9RbT4wLp", "Temporary password: {}"),
        ("ab12", "https://shop.example/in?code={}"),
        ("123e4567-e89b-12d3-a456-426614174000", "https://shop.example/verify/{}"),
        ("4242 4242 4242 4242", "Please charge {} 12/29 instead."),
        ("5555 5555\n5555 4444", "Exp 12/28 {}"),
        ("481516", "Your one-time password is {}"),
        ("481516", "Ihr Anmeldecode lautet {}"),
        ("481516", "Use code {} to sign in."),
        ("481516", "Your code is {} and expires soon."),
        ("QXZ-WRT", "Confirmation code: {}"),
        ("jolly-mango-tiger-lamp", "Your login code is {}"),
        ("9f8e7d", "shop.example/reset?token={}"),
        ("3782-822463-10005", "Meine Karte: {}"),
        ("5555555555554444", "カード番号は{}です"),
        ("sk_live_" + "a1B2" * 6, "My key {} is refused."),
    ],
)
def test_codes_and_cards_are_hidden_in_any_language(secret, text):
    assert without_credentials(text.format(secret)) == text.format("[hidden]")


@pytest.mark.parametrize(
    "text",
    [
        "See https://kettle.example/docs/how-to-export-2026-hours?page=2#step-3.",
        "https://kettle.example/api/v2/getShiftsByTeam?from=2026-01-01",
        "Invoice 481516 and order #99120345 were billed twice.",
        "I get error code 50012 on export.",
        "Error ID: 9f8e7d6c5b4a39281706f5e4d3c2b1a0",
        "The code has worked since 2019, for 12000 staff.",
        "Our zip code is 10115. Call 555 0100.",
        "The time is 1767225600000, and the parcel 4242424242424241.",
        "It raises: ShiftNotFoundException",
    ],
)
def test_what_an_answer_may_depend_on_stays(text):
    assert without_credentials(text) == text


def test_a_code_in_the_subject_is_hidden_too():
    assert mail(subject="481516 on koodisi").subject == "[hidden] on koodisi"


@pytest.mark.parametrize(
    "text",
    [
        "Our code sends 250000 rows a day.",
        "The export failed with code 80070005.",
        "No es tan caro, pero falta la factura 20260142.",
        "Szkoda, faktura 20260142.",
        "订单号码 20260142",
        "I changed my code. The invoice is 20260142.",
        "https://app.example/list?assignee=maria&keyword=night&author=anna",
        "DE89 3704 0044 0532 0130 00",
    ],
)
def test_a_figure_that_only_stands_near_such_a_word_stays(text):
    assert without_credentials(text) == text


def test_a_text_in_which_something_is_hidden_is_not_quoted():
    assert not mail("Your code: 481516").is_quotable
