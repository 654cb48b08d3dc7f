"""Reads what a mail says and who wrote it, without a model."""
