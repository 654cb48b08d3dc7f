"""What a mail says and who wrote it, decided by code alone."""
