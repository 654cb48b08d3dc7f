"""A mailbox behind the Gmail API."""
