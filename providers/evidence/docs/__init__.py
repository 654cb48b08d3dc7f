"""The owner's docs as evidence: files are split into passages, indexed and searched."""
