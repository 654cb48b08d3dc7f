"""draftd as the installer leaves it: instances of one systemd template."""
