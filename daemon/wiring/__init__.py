"""Builds the Context from the config. Heavy libraries are imported only where they are needed."""
