"""Gmail's answers, as far as draftd reads them. Gmail leaves out the key of an empty list."""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Resource(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, val_json_bytes="base64", coerce_numbers_to_str=True
    )


class Header(Resource):
    name: str = ""
    value: str = ""


class Payload(Resource):
    headers: list[Header] = Field(default_factory=list)


class GmailMessage(Resource):
    id: str
    thread_id: str = ""
    label_ids: frozenset[str] = frozenset()
    internal_date: int = 0
    payload: Payload = Payload()
    raw: bytes = b""
    is_cut: bool = False
    """Whether `raw` lacks the end of the text. Set by draftd, not by Gmail."""

    @property
    def arrived(self) -> datetime:
        return _EPOCH + timedelta(milliseconds=self.internal_date)

    @property
    def is_mail(self) -> bool:
        return self.label_ids.isdisjoint({"DRAFT", "SPAM", "TRASH"})

    @property
    def is_waiting_draft(self) -> bool:
        return "DRAFT" in self.label_ids and self.label_ids.isdisjoint({"SENT", "TRASH"})


class Draft(Resource):
    id: str
    message: GmailMessage


class Change(Resource):
    message: GmailMessage
    label_ids: frozenset[str] = frozenset()


class HistoryRecord(Resource):
    messages_added: tuple[Change, ...] = ()
    labels_added: tuple[Change, ...] = ()


class Profile(Resource):
    history_id: str
    email_address: str = ""


class GmailLabel(Resource):
    id: str
    name: str


class SendAs(Resource):
    send_as_email: str
    display_name: str = ""
    signature: str = ""
    is_default: bool = False
    verification_status: str = ""


class Listing(Resource):
    """The answer of any list method, or a thread."""

    next_page_token: str | None = None
    history_id: str | None = None
    history: tuple[HistoryRecord, ...] = ()
    messages: tuple[GmailMessage, ...] = ()
    drafts: tuple[Draft, ...] = ()
    labels: tuple[GmailLabel, ...] = ()
    send_as: tuple[SendAs, ...] = ()
