"""Patterns for words that state a mail's intent outright, where an example only suggests it."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b".replace("'", "['’]?"), re.I)


MAILING = _any_of(
    r"unsubscribe|opt[- ]out of (?:future|these|this)|click (?:here|below)|to be removed",
    r"(?:view|read) (?:this|it) (?:online|in (?:your|a) browser)|you (?:are )?receiv\w+ this",
)
SMALL_PRINT = _any_of(
    r"intended (?:recipient|addressee|solely|only)|receiv\w+ (?:this|it)(?: [\w-]+)? in error",
    r"(?:e-?mail|message|attachments?)(?: \w+){0,3} (?:confidential|privileged)",
    r"consider the environment",
)
EVALUATING = _any_of(
    r"evaluating|(?:comparing|looking at)(?: \w+){0,3} (?:tools|products|vendors|options|apps)",
    r"shopping around|before (?:(?:i|we) (?:decide|choose)|deciding|buying|paying|signing up)",
    r"(?:considering|thinking (?:about|of)|before (?:i|we)|interested in|if (?:i|we))"
    r" (?:buy|sign|switch|subscrib|purchas|try|commit|your)\w*",
    r"(?:i|we)(?:'d like| would like| want) to (?:buy|try|subscribe|sign up)",
)
CUSTOMER = _any_of(
    r"(?:paying|existing|long-time) (?:customer|user|subscriber)|been (?:using|a customer)",
    r"(?:my|our) (?:account|subscription|plan|dashboard|password|login)",
    r"(?:how|where) (?:do|can) (?:i|we)",
)
FAVOUR = _any_of(r"please|(?:can|could|would|will) (?:you|some\w+)|any chance|(?:i|we) need")
FAULT = _any_of(r"\w*(?:error|exception)s?|bugs?|broken|fail(?:s|ed|ing|ure)|crash\w*")
ATTACHMENT = _any_of(r"attach\w+|enclosed|screenshots?|screen recording")

# Checked in this order, and named as in examples.toml.
INTENTS = {
    "billing": _any_of(
        r"refund\w*|money back|reimburse\w*|chargeback|overcharg\w+|double[- ](?:charg|bill)\w+",
        r"(?:charged|billed) (?:\w+ ){0,2}(?:twice|again|after)",
        r"(?:wrongly|been) (?:charged|billed)",
        r"you(?:'ve| have)? (?:charged|billed|debited|(?:took|taken) (?:\W?\d+|money))",
    ),
    "cancellation": _any_of(
        r"(?:not|never|don't|won't)(?: be| want to)? renew\w*",
        r"cancel\w*|terminate|stop (?:paying|billing|charging|being (?:billed|charged))",
        r"(?:close|delete|end|stop|pause) (?:my|our|the) (?:\w+ )?(?:account|subscription|plan)",
        r"(?:we're|we are|i'm|i am) (?:leaving (?:you|(?-i:[A-Z]))\w*|switching away)",
    ),
    "outage": _any_of(
        r"(?:can't|cannot|unable to) reach (?:you|the)\w*|tim(?:es|ing) out|unreachable",
        r"outage|hacked|bad gateway|service unavailable|50[234] error|(?:error|http|a) 50[0234]",
        r"(?:is|are|been|went|seems?|appears?|still)(?: to be| you| it| (?:the|your) \w+)? down",
        r"nothing (?:loads|works)|(?:site|service|app|server|everything) (?:is|went|seems) offline",
    ),
    "human": _any_of(
        r"(?:real|actual) (?:person|human)|a human",
        r"(?!(?-i:Call) us(?: \w+)?:? [+(\d])(?:call|phone|ring) (?:me|us)",  # not a signature's
        r"(?:speak|talk) (?:to|with) (?:some\w+|a person|a manager)",
    ),
    "favour": _any_of(
        r"(?:unsubscribe|remove) (?:me|us)|take (?:me|us) off",
        r"stop (?:sending|e-?mailing) (?:me|us)",
    ),
    "tried": _any_of(
        r"already (?:tried|read|followed|did)|(?:tried|read|followed|did) [^.?]{1,60} already",
        r"(?:didn't|did not|doesn't|does not) help",
    ),
    "broken": _any_of(
        r"(?:is|are|seems?) broken|(?:not|stopped|isn't|doesn't|won't) (?:work|load)\w*",
        r"(?:get|got|getting|with|shows?) (?:an? |the |this )?error|fail(?:s|ed|ing)|crash\w*",
        r"(?:can't|cannot|unable to) (?:log|sign|get) ?in|locked out",
        r"(?:is|are|comes? out) (?:empty|blank|wrong|stuck)|never (?:arrive|came)\w*",
    ),
}
