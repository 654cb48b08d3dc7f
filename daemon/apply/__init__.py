"""Carries out plans. Nothing else changes the mailbox, the desk or the saved answers."""
