"""The words that open and close a mail, and that mail apps put before a subject, as patterns.

Each is a group to build on, and is meant to be matched in any letter case.
"""

GREETING = (
    r"(?:hiya|hi|hey|hello|dear|good (?:morning|afternoon|evening|day)|hallo|moin|servus"
    r"|guten (?:tag|morgen|abend)|liebe[rs]?|sehr geehrter?|bonjour|salut|hola|olá|ciao|hoi|hej)"
)
CLOSING = (
    r"(?:all the best|(?:(?:best|kind|warm|warmest|many) )?(?:regards|wishes|thanks)(?: again)?"
    r"|cheers|best|warmly|(?:yours )?sincerely|thank you|take care|(?:talk|speak) soon|yours"
    r"|(?:(?:viele|beste|liebe|herzliche|schöne|mit freundlichen) )?grü(?:ß|ss)en?|lg|vg"
    r"|(?:bien )?cordialement|saludos|un saludo|abraços|saluti|(?:met vriendelijke )?groet(?:en)?)"
)
REPLY_PREFIX = (
    "(?:re|aw|sv|vs|antw|res|r|rif|odp|ynt|vá|отв|απ|σχετ|השב|回复|回覆|答复|返信|답장|회신)"
)
FORWARD_PREFIX = (
    "(?:fwd?|wg|tr|rv|enc|i|vs|vb|vl|pd|doorst|videresend|ilt|пересл|転送|转发|轉寄|전달)"
)
