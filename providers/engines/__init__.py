"""The models that sort, write and check."""
