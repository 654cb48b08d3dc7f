"""Invented calendars."""

TITLE = "Dentist with Dr Molar"


def calendar(*events):
    """Return an iCalendar file. Each event is given as its lines on time."""
    blocks = "".join(f"BEGIN:VEVENT\nSUMMARY:{TITLE}\n{each}\nEND:VEVENT\n" for each in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{blocks}END:VCALENDAR\n".replace("\n", "\r\n")


def event(start, minutes=30):
    return f"DTSTART:{start:%Y%m%dT%H%M%S}Z\nDURATION:PT{minutes}M"
