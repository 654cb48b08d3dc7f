"""The one research step: finds passages in the docs, the code and the error trackers."""
