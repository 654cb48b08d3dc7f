"""Hides secrets and personal details before they reach a model or a receipt.

No mail can talk a model into passing on what it never saw. Line numbers are preserved.
"""

import re

HIDDEN = "[hidden]"

_NAME = (
    r"secret|passw|passphrase|passcode|pwd|token|credential|authorization|cookie|signature|dsn"
    r"|apikey|promo|coupon|[_-]session(?![a-z_])|session_?id|phone|card_?num|street"
    r"|(?<![a-z])(?:pass|pw|pin|salt|keys?|auth|login|otp|ssn|iban|address)(?![a-z])"
    r"|(?-i:(?<=[a-z])(?:Pass|Pin|Salt|Key|Auth)(?![a-z]))"
)
_QUOTED = r"""(?:"(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'|`[^`\n]{0,2000}+`)"""
# What an engineer needs, and no secret is: a limit, a state, a ticket, a message for people.
_HARMLESS = r"""(?:\d{1,3}|\d{1,5}00|true|false|none|null|nil|up|down|ok|too|not|an?|the|still|being
      |invalid|incorrect|wrong|required|missing|expired|empty|failed|(?-i:[A-Z]{2,6}-\d{1,5})
    )\b(?![\w-]) | ["'](?-i:[A-Z])[a-z]*+(?:\ [a-z']++,?){3,}[.!?]["']"""
_NAMED = re.compile(
    rf"""(?P<kept>
        (?:^[ \t]*+ENV\ \w*?)(?:{_NAME})\w*+(?=\ ) | <\w{{0,20}}?(?:{_NAME})\w*+>
      | (?:{_NAME})[\w-]{{0,40}}+(?<!Error)(?<!Exception)[\\"'`*\]]{{0,3}}+[ \t]*+
        (?> :[ \t]*\w+[ \t]*= | => | := | ==?=? | !==? | :\** | ,(?=[ \t]*["']) | \((?=["'])
          | (?<=\ )is\b | \n[ \t]*+value: )
    )
    (?![ \t]*+(?:{_HARMLESS}))
    (?P<value>[ \t]*+(?:
        \"\"\"(?s:.{{0,4000}}?)\"\"\"
      | [|>][-+]?(?:\n(?P<indent>[ \t]++).*+(?:\n(?P=indent).*+)*+)  # a block of YAML
      | [(\[](?:\s*+{_QUOTED},?)++[^\n]*+
      | [^\n]++
    ))""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_KEY_BLOCK = re.compile(r"(?s)-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|\Z)")
SECRET_LIKE = re.compile(
    r"""(?<![\w-])(?:
        (?:[spr]k|whsec|gh[pousr]|github_pat|glpat|xox[a-z]|sntry[su]|shp[a-z]{2}|hf|npm)
            [_-](?=[\w-]{0,200}?\d|live|test)[\w-]{8,}+
      | (?:AKIA|ASIA|AIza|eyJ|SG\.)[\w.-]{12,}+
      | (?=[A-Za-z+=]{0,200}+\d[A-Za-z+=]{0,200}+\d)(?=[\d+=]{0,200}+[A-Za-z])[A-Za-z\d+=]{20,}+
      | (?=(?:[a-z/+]{0,8}+[A-Z\d]){12})(?=[A-Z\d/+]{0,40}+[a-z])[A-Za-z\d/+]{40}(?![\w/+])
    )
    | \$(?:2[aby]|argon2\w*)\$\S++
    | (?<=://)(?:[^\s/@:]{0,100}+:(?!\d+/)\S{1,200}|[^\s/@]{1,200}+)(?=@)
    | (?:(?<=Bearer\ )|(?<=Basic\ )(?=\S*[\d=]))[\w.~+/=-]{8,}+ | (?<=\ -u\ )[^\s:]++:\S++
    | (?:(?<=slack.com/services/)|(?<=/api/webhooks/)|(?<=password/)|(?<=/reset/))[\w/-]{12,}+""",
    re.VERBOSE,
)
_PERSONAL = re.compile(
    r"(?<![\w.+-])[\w.+-]++(?:@|%40)[\w-]++(?:\.[\w-]+)*\.[A-Za-z]{2,}"  # an address
    r"|(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?<!\.0)(?!\.?\w)"  # an IP address
    r"|(?<![\w:])(?:[\da-f]{1,4}::?){4,7}[\da-f]{1,4}\b"
    r"|(?<![\w:])\+\d[\d ()-]{7,18}\d|\(\d{3}\) ?\d{3}-\d{4}|\b\d{3}-\d\d\d?-\d{4}\b"  # a phone
    r"|(?<![\w/-])(?:(?:\d{4}[ -]?){3}\d{3,4}|\d{4} \d{6} \d{5})(?![\w/-])"  # a card
    r"|\b[A-Z]{2}\d\d(?: ?\d{4}| ?[A-Z]{4}){3,7}(?: ?\d{1,3})?\b"  # an IBAN
)


def redact(text: str) -> str:
    text = _KEY_BLOCK.sub(lambda found: _hidden(found[0]), text)
    text = _NAMED.sub(lambda found: f"{found['kept']} {_hidden(found['value'])}", text)
    return _PERSONAL.sub(HIDDEN, SECRET_LIKE.sub(HIDDEN, text))


def _hidden(text: str) -> str:
    return HIDDEN + "\n" * text.count("\n")
