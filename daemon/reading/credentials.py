"""Hides what would let a reader sign in or pay as someone else, in mail of any language.

It goes by shape. An error's id and an order number stay, since an answer may depend on them.
"""

import re

from draftd.providers.redaction import HIDDEN

_LINK = re.compile(
    r"(?P<site>\b(?:[a-z][\w+.-]{1,30}+://|www\.)[^\s/?#<>\"]*+"
    r"|(?<![\w@./-])(?:[a-z\d-]{1,63}+\.){1,5}+[a-z]{2,20}+(?=/))(?P<rest>[^\s<>\"]*+)"
)
_LINK_PIECE = re.compile(r"(?P<name>(?<=[?&#;])[\w.-]{1,40}+=)?(?P<value>[\w%+~.=-]*[\w%+=-])")
_SECRET_NAME = re.compile(
    r"(?:token|code|key|otp|secret|pass(?:word)?|auth|sig(?:nature)?|ticket|nonce|hash|reset)=",
    re.I,
)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)
# Where a random string changes its kind of character, which words and names seldom do.
_CHARACTER_CLASS_CHANGE = re.compile(r"(?<=[A-Za-z])\d|(?<=\d)[A-Za-z]|(?<=[a-z])[A-Z](?![a-z]{2})")
_KEY = re.compile(
    r"(?<![\w-])(?:(?:[sr]k_live|[sr]k_test|sk-\w+|whsec|gh[pousr]|github_pat|glpat|xox[a-z])"
    r"[_-][\w-]{16,}+|eyJ[\w-]{10,}+\.[\w.-]{10,}+)"
)
_LAST_WORD = re.compile(r"(?:^|(?<=[:：]))[ *]*+(?P<value>[A-Za-z\d+/=_-]{12,}+)(?=[ *.]*+$)", re.M)

_CODE = re.compile(
    r"(?<![A-Za-z\d#/€$£+.,-])(?:G-)?"
    r"(?:\d{3,4}[ -]\d{3,4}|\d{4,8}|\d(?: \d){5}|(?=[A-Z-]{0,9}\d)[A-Z\d]{3,5}-?[A-Z\d]{3,5}"
    r"|[A-Z]{3,4}-[A-Z]{3,4}|[a-z]{2,12}(?:-[a-z]{2,12}){3,5})"
    r"(?![A-Za-z\d/%€]|[.,:-]\d| \d)"
)
_CODE_WORD = re.compile(
    r"(?<![a-z])(?:c[oó]d(?:ice|igo|i|ul)?|otp|pin|(?-i:TAN)|2fa|cv[cv]|clave|senha)(?![a-z])"
    r"|(?<!\ben)(?<!\bde)(?<!\buni)code(?![dsrx])|k[oó]+d(?!a)"
    r"|passw|contraseña|mot de passe|wachtwoord"
    r"|код|κωδικ|קוד|رمز|کد|कोड|รหัส|\bmã\b|(?<![号號])[码碼]|コード|(?:認証|確認)番号|코드|인증",
    re.I,
)
_SENTENCE_END = re.compile(r"[.!?。](?:\s|$)|\n\n")
_HARMLESS_CODE = re.compile(
    r"err(?:or|eur|o)|fail|fehler|fout|ошибк|エラー|错误|오류|status|exit|http|zip|post|area"
    r"|country|promo|coupon|discount|voucher|product|source|tax|sort|bar|qr",
    re.I,
)
_CARD = re.compile(
    r"(?<![\d/-])(?<![A-Z]{2}\d\d )(?<![^/]\d{4} )"  # not the middle of an IBAN
    r"(?:\d{13,19}|\d{4}[\s.-]\d{4,6}[\s.-]\d{4,5}(?:[\s.-]\d{3,4})?)(?!\d)"
)
_CHARS_BEFORE, _CHARS_AFTER = 100, 40


def without_credentials(text: str, subject: str = "") -> str:
    """Return the text with tokens, sign-in codes and card numbers replaced by "[hidden]"."""
    text = _KEY.sub(HIDDEN, _LINK.sub(_without_tokens, text))
    text = _CARD.sub(lambda found: HIDDEN if _is_a_card(found[0]) else found[0], text)
    text = _LAST_WORD.sub(_hide_if_token, text)
    return _CODE.sub(lambda found: HIDDEN if _is_a_code(found, subject) else found[0], text)


def _without_tokens(link: re.Match[str]) -> str:
    def piece(found: re.Match[str]) -> str:
        name, value = found["name"] or "", found["value"]
        is_named = len(value) >= 4 and _SECRET_NAME.search(name)
        return name + HIDDEN if is_named or _is_random(value) else found[0]

    site = re.sub(r"(?<=://).*@", f"{HIDDEN}@", link["site"])  # a password before the host
    return site + _LINK_PIECE.sub(piece, link["rest"])


def _is_random(value: str) -> bool:
    value = re.sub(r"%[\dA-Fa-f]{2}", "-", value)
    longest = max(map(len, re.split(r"[\W_]", value)))
    is_mixed = len(value) >= 10 and len(_CHARACTER_CLASS_CHANGE.findall(value)) >= max(
        3, len(value) / 8
    )
    return longest >= 24 or (is_mixed and longest >= 6) or _UUID.search(value) is not None


def _hide_if_token(found: re.Match[str]) -> str:
    """Hide a line's last word if it is a token. An error's id stays: its letters have one case."""
    value = found["value"]
    is_token = _is_random(value) and value not in (value.lower(), value.upper())
    return found[0].replace(value, HIDDEN) if is_token and "/" not in value[:1] else found[0]


def _is_a_card(number: str) -> bool:
    """Check the first digit, and the Luhn digit (ISO/IEC 7812-1)."""
    digits = [int(each) for each in number if each.isdecimal()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (
        len(digits) >= 13 and 2 <= digits[0] <= 6 and (sum(digits[::-2]) + sum(doubled)) % 10 == 0
    )


def _is_a_code(found: re.Match[str], subject: str) -> bool:
    """Tell whether a match is near a word for "code", or is six digits alone on a line."""
    text, start, end = found.string, found.start(), found.end()
    before, after = text[max(start - _CHARS_BEFORE, 0) : start], text[end : end + _CHARS_AFTER]
    left, right = before.rpartition("\n")[2], after.partition("\n")[0]
    digits = sum(map(str.isdecimal, found[0]))
    stands_alone = not re.search(r"\w", left + right)
    if _HARMLESS_CODE.search((before.rstrip() if stands_alone else left)[-25:]):
        return False
    if stands_alone:
        return digits == 6 == len(re.sub(r"\W", "", found[0])) or _names_a_code(before + subject)
    ends_its_clause = not re.match(r" [a-z]", right)
    if digits >= 6 and (ends_its_clause or not re.search(r"\w", left)):
        return _names_a_code(f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}")
    if digits >= 6:  # as in "use code 481516 to sign in", but not "our code sends 250000 rows"
        is_named = _names_a_code(" ".join(left.split()[-1:])[-25:]) or _names_a_code(right)
        return is_named or (_names_a_code(left) and bool(re.search(r"(?::|\bis) *$", left)))
    if not digits and not ends_its_clause:
        return False
    # A shorter number may be a year or a price, so the word has to lead right up to it.
    return _names_a_code(" ".join(left.split()[-2:])[-25:])


def _names_a_code(text: str) -> bool:
    return _CODE_WORD.search(text) is not None
