"""The steps of the path. They decide, and change nothing."""
