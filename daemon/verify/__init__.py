"""Strikes each sentence that its sources do not bear out."""
