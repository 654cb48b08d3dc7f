-- What people are owed, by the key of the mail that each obligation arose from.
CREATE TABLE obligations (
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    person TEXT,
    record TEXT NOT NULL,
    PRIMARY KEY (key, kind)
) STRICT;
CREATE INDEX obligations_by_person ON obligations (person);

-- Senders that a note said to ignore, and settings that a note set back.
CREATE TABLE owner_rules (
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, target)
) STRICT;

CREATE INDEX mail_by_message_id ON mail (json_extract(record, '$.message_id'));

-- Stored mail that is not known to be answered goes on the waiting list. Where neither NeedsYou
-- nor a draft shows that it still waits, the next passes search Sent before they list it.
CREATE TEMP TABLE drafted AS SELECT
    answers.value AS key,
    max(json_extract(drafts.record, '$.reply') IS NOT NULL) AS is_answered,
    max(json_extract(drafts.record, '$.status') IN ('waiting', 'edited')) AS waits,
    max(json_extract(drafts.record, '$.status') = 'discarded') AS was_discarded
FROM drafts, json_each(drafts.record, '$.answers') AS answers GROUP BY answers.value;
INSERT INTO obligations
SELECT mail.key, 'reply', mail.person, json_object(
    'key', mail.key,
    'person', mail.person,
    'since', json_extract(mail.record, '$.arrived'),
    'is_pressing', json(iif(
        json_extract(latest.record, '$.starred') AND json_extract(latest.record, '$.category') = 'urgent',
        'true', 'false'
    )),
    'is_unconfirmed', json(iif(mail.needs_owner OR coalesce(drafted.waits, false), 'false', 'true'))
)
FROM mail
LEFT JOIN drafted ON drafted.key = mail.key
LEFT JOIN corrections ON corrections.key = mail.key
LEFT JOIN receipts AS latest
    ON latest.id = (SELECT max(id) FROM receipts WHERE json_extract(record, '$.key') = +mail.key)
WHERE mail.needs_owner OR (
    (drafted.waits OR drafted.was_discarded OR json_extract(latest.record, '$.category') IN ('urgent', 'prospect'))
    AND NOT coalesce(drafted.is_answered, false)
    AND NOT coalesce(json_extract(mail.record, '$.marked_answered'), false)
    AND NOT coalesce(json_extract(mail.record, '$.marked_handled'), false)
    AND json_extract(corrections.record, '$.category') IS NOT 'noise'
);
DROP TABLE drafted;
