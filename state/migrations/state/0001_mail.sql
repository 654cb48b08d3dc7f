-- Times are UTC in ISO 8601, so they sort as text.

-- One row: how far the mailbox has been read.
CREATE TABLE position (
    mailbox TEXT PRIMARY KEY,
    horizon TEXT NOT NULL,
    cursor TEXT NOT NULL,
    caught_up_at TEXT NOT NULL
) STRICT;

-- Mail that has been seen and has no receipt yet.
CREATE TABLE queue (
    ref TEXT PRIMARY KEY,
    due_at TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    readable INTEGER NOT NULL DEFAULT 0,
    calls TEXT NOT NULL DEFAULT '[]'
) STRICT;

-- Mail whose Redraft was served, and which the server would not let the label be taken off.
CREATE TABLE stuck_redrafts (ref TEXT PRIMARY KEY) STRICT;

-- Plans that were begun and not finished.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    plan TEXT NOT NULL
) STRICT;

-- In the three tables below, `record` is JSON, and the other columns are what it is found by.
CREATE TABLE mail (
    key TEXT PRIMARY KEY,
    person TEXT,
    needs_owner INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX mail_by_person ON mail (person);
CREATE INDEX mail_needing_owner ON mail (key) WHERE needs_owner;

CREATE TABLE drafts (
    message_id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX drafts_by_person ON drafts (person);

CREATE TABLE receipts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT,
    record TEXT NOT NULL
) STRICT;
