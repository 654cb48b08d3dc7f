"""Turns what arrives into requests."""
