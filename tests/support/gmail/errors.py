"""The ways in which Gmail says no."""

_STATUS_NAMES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    501: "UNIMPLEMENTED",
    503: "UNAVAILABLE",
}


class Refusal(Exception):
    def __init__(self, status, reason, message, headers=None):
        super().__init__(message)
        self.status, self.reason, self.headers = status, reason, headers or {}

    def body(self):
        detail = {"reason": self.reason, "domain": "global", "message": str(self)}
        error = {"code": self.status, "message": str(self), "errors": [detail]}
        return {"error": error | {"status": _STATUS_NAMES.get(self.status, "INTERNAL")}}


class NotFound(Refusal):
    def __init__(self):
        super().__init__(404, "notFound", "Requested entity was not found.")


class Invalid(Refusal):
    def __init__(self, message):
        super().__init__(400, "invalidArgument", message)


class Violation(Invalid):
    """A request that no correct client makes, whatever the mailbox holds."""
