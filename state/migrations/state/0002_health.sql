-- One row: when a poll or a pass last ended well, and what has gone wrong since.
CREATE TABLE health (
    good_at TEXT,
    fault TEXT
) STRICT;
INSERT INTO health DEFAULT VALUES;
