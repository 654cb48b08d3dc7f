"""The resident process, and the pass that it spawns."""
