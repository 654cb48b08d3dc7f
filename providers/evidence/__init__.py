"""The sources in which facts are looked up: docs, sites and code."""
