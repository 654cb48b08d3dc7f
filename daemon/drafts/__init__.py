"""Renders drafts and carries out plans."""
