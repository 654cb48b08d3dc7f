"""The one path from a request to a plan, and the commands and the service that drive it."""
