"""SQLite: everything that draftd remembers."""
