"""The mailbox protocol, and its implementations for IMAP, the Gmail API and files."""
