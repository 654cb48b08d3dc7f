"""Keeps drafts and stored text current as time passes, the owner acts and the docs change."""
