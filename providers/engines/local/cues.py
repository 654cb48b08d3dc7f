"""Words that say outright what the nearest example can only suggest."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b".replace("'", "['’]?"), re.I)


MAILING = _any_of(
    r"unsubscribe|opt[- ]out of (?:future|these|this)|click (?:here|below)|to be removed",
    r"(?:view|read) (?:this|it) (?:online|in (?:your|a) browser)|you (?:are )?receiv\w+ this",
)
EVALUATING = _any_of(
    r"evaluating|comparing \w+(?: \w+)? (?:tools|products|vendors)|shopping around",
    r"(?:considering|thinking (?:about|of)|before (?:i|we)|interested in|if (?:i|we))"
    r" (?:buy|sign|switch|subscrib|purchas|try|commit|your)\w*",
)
CUSTOMER = _any_of(
    r"(?:paying|existing|long-time) (?:customer|user|subscriber)|been (?:using|a customer)",
    r"(?:my|our) (?:account|subscription|plan|dashboard|password|login)",
    r"(?:how|where) (?:do|can) (?:i|we)",
)
ATTACHMENT = _any_of(r"attach\w+|enclosed|screenshots?|screen recording")

# Checked in this order, and named as in examples.toml.
INTENTS = {
    "billing": _any_of(
        r"refund\w*|money back|reimburse\w*|chargeback|overcharg\w+|double[- ](?:charg|bill)\w+",
        r"(?:charged|billed) (?:me |us )?(?:twice|again|after)",
    ),
    "cancellation": _any_of(
        r"(?:not|never|don't|won't)(?: be| want to)? renew\w*",
        r"cancel\w*|terminate|stop (?:paying|billing|charging|being (?:billed|charged))",
        r"(?:close|delete|end|stop|pause) (?:my|our|the) (?:\w+ )?(?:account|subscription|plan)",
    ),
    "outage": _any_of(
        r"(?:can't|cannot|unable to) reach (?:you|the)\w*|tim(?:es|ing) out|unreachable",
        r"outage|hacked|bad gateway|service unavailable|50[234] error|(?:error|http|a) 50[0234]",
        r"(?:is|are|been|went|seems?|appears?|still)(?: to be| you| it| (?:the|your) \w+)? down",
    ),
    "human": _any_of(
        r"(?:real|actual) (?:person|human)|a human|(?:call|phone|ring) (?:me|us)",
        r"(?:speak|talk) (?:to|with) (?:some\w+|a person|a manager)",
    ),
    "broken": _any_of(
        r"(?:is|are|seems?) broken|(?:not|stopped|isn't|doesn't|won't) (?:work|load)\w*",
        r"(?:get|got|getting|with|shows?) (?:an? |the |this )?error|fail(?:s|ed|ing)|crash\w*",
        r"(?:can't|cannot|unable to) (?:log|sign|get) ?in|locked out",
    ),
}
