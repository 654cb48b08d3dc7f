"""Collects mail, and turns it into Requests."""
