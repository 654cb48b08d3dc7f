"""The settings and the secrets."""
