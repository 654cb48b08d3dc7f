"""Scores an engine on labelled cases."""
