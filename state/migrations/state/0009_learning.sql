-- Answers that were learnt from sent mail. A link names one by its id, so no id is used twice.
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT,
    record TEXT NOT NULL
) STRICT;

-- The answers that were listed as worth saving are proposed word for word.
INSERT INTO proposals (person, record) SELECT person, json_object(
    'question', coalesce((SELECT group_concat(value, ' ') FROM json_each(record, '$.questions')), ''),
    'answer', json_extract(record, '$.text'),
    'last_said', seen_at,
    'proposed_at', seen_at,
    'person', person
) FROM own_answers ORDER BY seen_at;
DROP TABLE own_answers;

-- At most one row: the guide to how the owner writes.
CREATE TABLE voice (record TEXT NOT NULL) STRICT;
