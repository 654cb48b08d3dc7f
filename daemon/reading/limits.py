"""Limits on how much of a mail is read, which bound the time and memory of a hostile one."""

# A mail past one of these is refused.
MAX_LINES = 1_000_000  # about 55 MB of attachments
MAX_PARTS = 250
MAX_DEPTH = 30
MAX_HEADERS = 2_000  # of the mail, or of one part

# Whatever is past one of these is cut. If that is text, the mail is left to the owner.
MAX_HEADER_CHARS = 32_000
MAX_PHRASE_CHARS = 2_000  # a subject, a name or a Content-* header, before it is decoded
MAX_PLAIN_BYTES = 400_000
MAX_HTML_BYTES = 6_000_000
MAX_HTML_TAGS = 20_000  # in all parts; the parser searches the open ones for each stray end tag
MAX_BODY_CHARS = 200_000  # with its quotes
MAX_TEXT_CHARS = 50_000  # the new words
MAX_QUOTED_CHARS = 8_000  # what is quoted, and is no copy of a mail that draftd knows
