"""From nothing to a working set-up: `init`, `auth` and `doctor`."""
