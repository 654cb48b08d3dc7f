"""Parses a sentence far enough for code to compare its figures and conditions."""
