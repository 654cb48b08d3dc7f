-- One row: how the daemon's work stands. `state/status.py` describes the columns.
CREATE TABLE status (
    good_at TEXT,
    fault TEXT,
    second_draftd_at TEXT,
    desk_horizon TEXT,
    desk_polled_at TEXT,
    desk_good_at TEXT,
    desk_fault TEXT,
    upkeep_at TEXT,
    docs_checked_at TEXT,
    docs_stamp TEXT,
    expired_through INTEGER NOT NULL,
    note_token TEXT NOT NULL
) STRICT;
INSERT INTO status SELECT * FROM health, desk, upkeep;
DROP TABLE health;
DROP TABLE desk;
DROP TABLE upkeep;

-- The morning reports and the rounds of follow-ups, by the owner's day that each was for.
CREATE TABLE daily_runs (
    task TEXT NOT NULL,
    day TEXT NOT NULL,
    tried_at TEXT NOT NULL,
    is_done INTEGER NOT NULL,
    last_receipt INTEGER NOT NULL,
    fault TEXT,
    PRIMARY KEY (task, day)
) STRICT;
INSERT INTO daily_runs SELECT 'report', day, tried_at, is_placed, last_receipt, fault FROM reports;
INSERT INTO daily_runs SELECT 'follow_ups', day, tried_at, is_done, 0, NULL FROM rounds;
DROP TABLE reports;
DROP TABLE rounds;

-- The queue, with each job's kind in a column instead of a prefix on its ref.
CREATE TABLE jobs (
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    due_at TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    readable INTEGER NOT NULL DEFAULT 0,
    calls TEXT NOT NULL DEFAULT '[]',
    can_wait INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, target)
) STRICT;
CREATE TEMP TABLE prefixes (prefix TEXT, kind TEXT);
INSERT INTO prefixes VALUES
    ('desk:', 'chat'),
    ('errand:note:', 'note'),
    ('errand:reclassed:', 'reclassified'),
    ('errand:changed:', 'refresh'),
    ('errand:gained:', 'reopen');
INSERT INTO jobs
SELECT coalesce(kind, 'mail'), substr(ref, coalesce(length(prefix), 0) + 1),
    due_at, attempts, readable, calls, can_wait
FROM queue LEFT JOIN prefixes ON ref GLOB prefix || '*' ORDER BY queue.rowid;
DROP TABLE queue;

-- A journalled plan becomes a list of effects, each named by its class in `daemon/core/effects.py`.
CREATE TEMP VIEW old AS SELECT
    id,
    plan,
    json_extract(plan, '$.message.ref') AS ref,
    json_extract(plan, '$.message.ref') GLOB 'desk:*' AS is_chat,
    coalesce(json_extract(plan, '$.handles_message'), true) AS handles_message,
    json_extract(plan, '$.receipt.person') AS person,
    json_extract(plan, '$.draft') AS draft,
    json_extract(plan, '$.errand') AS errand,
    json_extract(plan, '$.heard.author') AS author,
    coalesce(json_extract(plan, '$.draft.replaces'), json_extract(plan, '$.withdraws'), '{}') AS removed
FROM journal;
CREATE TEMP TABLE effects (id INTEGER, name TEXT, fields TEXT);
INSERT INTO effects SELECT id, 'SaveDraft', json_object(
    'record', json_extract(draft, '$.record'),
    'subject', json_extract(draft, '$.subject'),
    'seen', json_set(json_extract(draft, '$.basis'), '$.person', json_extract(draft, '$.record.person')),
    'parent_ref', iif(is_chat, NULL, ref),
    'parent_id', json_extract(plan, '$.message.message_id')
) FROM old WHERE draft IS NOT NULL;
INSERT INTO effects SELECT id, 'RemoveDrafts', json_object('drafts', json(removed))
FROM old WHERE removed != '{}';
INSERT INTO effects SELECT id, 'ChangeLabels', json_set(json_extract(plan, '$.marks'), '$.ref', ref)
FROM old WHERE ref != '' AND NOT is_chat;
INSERT INTO effects SELECT id, 'ArchiveMail', json_object('ref', ref)
FROM old WHERE json_extract(plan, '$.marks.archive') AND NOT is_chat;
INSERT INTO effects SELECT id, 'ChangeLabels',
    json_set(json_extract(plan, '$.note_marks'), '$.ref', json_extract(errand, '$.about'))
FROM old WHERE json_extract(errand, '$.cause') = 'note';
INSERT INTO effects SELECT id, 'MarkHandled', json_object('message', json_extract(plan, '$.message'))
FROM old WHERE handles_message;
INSERT INTO effects SELECT id, 'FinishJob', json_object('job', json_object(
    'kind', iif(is_chat, 'chat', 'mail'), 'target', iif(is_chat, substr(ref, 6), ref)
)) FROM old WHERE handles_message AND errand IS NULL;
INSERT INTO effects SELECT id, 'FinishJob', json_object('job', json_object(
    'kind', kind, 'target', json_extract(errand, '$.about')
)) FROM old JOIN prefixes ON prefix = 'errand:' || json_extract(errand, '$.cause') || ':';
INSERT INTO effects SELECT id, 'UpdateLeadFromMail', json_object(
    'author', json(author),
    'arrived', json_extract(plan, '$.message.arrived'),
    'words', coalesce(
        nullif(coalesce(json_extract(plan, '$.heard.words'), json_extract(plan, '$.message.text')), ''),
        json_extract(plan, '$.message.subject')
    ),
    'is_prospect', json(iif(json_extract(plan, '$.receipt.category') = 'prospect', 'true', 'false'))
) FROM old WHERE author IS NOT NULL;
INSERT INTO effects SELECT id, 'OptOut', json_object('address', json_extract(author, '$.address'))
FROM old WHERE json_extract(plan, '$.heard.asks_to_stop') AND author IS NOT NULL;
INSERT INTO effects SELECT old.id, 'OptOut', json_object('address', value)
FROM old, json_each(plan, '$.heard.stops');
INSERT INTO effects SELECT id, 'CompleteFollowUp', json_object('address', person)
FROM old WHERE draft IS NOT NULL AND json_extract(plan, '$.receipt.lead_id');
INSERT INTO effects SELECT id, 'ReopenFollowUp', json_object('address', person)
FROM old WHERE errand IS NOT NULL AND draft IS NULL
AND EXISTS (SELECT 1 FROM json_each(removed) WHERE json_extract(value, '$.outreach') IS NOT NULL);
INSERT INTO effects SELECT id, 'MarkRechecked', json_object('message_id', json_extract(plan, '$.rechecks'))
FROM old WHERE json_extract(plan, '$.rechecks') IS NOT NULL;
INSERT INTO effects SELECT id, 'UseKey', json_object('key', json_extract(plan, '$.once'))
FROM old WHERE json_extract(plan, '$.once') IS NOT NULL;
UPDATE journal SET plan = json_object(
    'receipt', json_set(
        json_extract(plan, '$.receipt'),
        '$.reason_code',
        iif(json_extract(plan, '$.receipt.awaits_confirmation'), 'note_unconfirmed', NULL)
    ),
    'effects', json((
        SELECT json_group_array(json_array(name, json(fields)))
        FROM (SELECT * FROM effects WHERE effects.id = journal.id ORDER BY rowid)
    ))
);
DROP VIEW old;
DROP TABLE effects;
DROP TABLE prefixes;

-- The report goes by these reason codes, so the receipts that it may still show get theirs.
UPDATE receipts SET record = json_set(record, '$.reason_code', 'screened')
WHERE json_extract(record, '$.category_reason') = ''
AND coalesce(json_extract(record, '$.origin'), 'mail') IN ('mail', 'desk')
AND json_extract(record, '$.action') = 'skipped'
AND json_extract(record, '$.labels') NOT LIKE '%NeedsYou%';
UPDATE receipts SET record = json_set(record, '$.reason_code', 'opt_out_recorded')
WHERE json_extract(record, '$.key') = 'stop';
UPDATE receipts SET record = json_set(record, '$.reason_code', 'note_unconfirmed')
WHERE json_extract(record, '$.awaits_confirmation');
