-- The state as format 1 wrote it: one mail drafted, and a second killed after its draft was saved.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE drafts (
    message_id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    record TEXT NOT NULL
) STRICT;
INSERT INTO "drafts" VALUES('<c5731e32b09740cca7002a77ccbd8ddf@kettle.example>','noor@bakery.example','{"message_id":"<c5731e32b09740cca7002a77ccbd8ddf@kettle.example>","person":"noor@bakery.example","made_at":"2026-12-31T12:10:29.548451Z","fingerprint":"984e54fd93b78c06f60b933b879c86f6087c55d9c33aeb44f1059ea1d43e9169","answers":["a605dd8be4cf9499ca2f540ed2dd84b39c624df5880cc31b278c562b05c50755"],"passages":{"plans.md":"v1"},"status":"waiting"}');
INSERT INTO "drafts" VALUES('<ea0f9a1f24204b2fbb76c4790fa7419f@kettle.example>','ada@shop.example','{"message_id":"<ea0f9a1f24204b2fbb76c4790fa7419f@kettle.example>","person":"ada@shop.example","made_at":"2026-12-31T12:10:30.119925Z","fingerprint":"4c82988d8691d29e6df0b725c00f0b878f1666ebf9a5ef205b2746de0b85b886","answers":["c56716a3fc3d9ac3da8e983d4d16fa0b9cdacdfcee90e4a1802f24bab584141a"],"passages":{"plans.md":"v1"},"status":"waiting"}');
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    plan TEXT NOT NULL
) STRICT;
INSERT INTO "journal" VALUES(1,'{"message":{"key":"c56716a3fc3d9ac3da8e983d4d16fa0b9cdacdfcee90e4a1802f24bab584141a","ref":"2976639523:2:INBOX","arrived":"2026-12-31T12:00:29Z","message_id":"<0561a3fd58754d7a8936f060176bd42f@mail.example>","references":[],"person":"ada@shop.example","readers":["ada@shop.example"],"subject":"Team plan","text":"Hello,\n\nWe are looking at Kettle for our bakery. What does the Team plan cost?","attachments":[],"marked_answered":false},"receipt":{"id":null,"at":"2026-12-31T12:10:30.119758Z","key":"c56716a3fc3d9ac3da8e983d4d16fa0b9cdacdfcee90e4a1802f24bab584141a","message_id":"<0561a3fd58754d7a8936f060176bd42f@mail.example>","person":"ada@shop.example","subject":"Team plan","action":"drafted","reason":"every question is answered","category":"prospect","category_reason":"scripted","labels":["Prospect","Drafted"],"starred":false,"earlier":[],"questions":[{"text":"What does it cost?","answered":true,"nearest":[{"where":"plans.md","version":"v1","kind":"public","text":"The Team plan costs 29 EUR a month. It covers up to 40 staff."}]}],"sentences":[{"text":"The Team plan costs 29 EUR a month.","sources":[{"where":"plans.md","version":"v1","kind":"public","text":"The Team plan costs 29 EUR a month."}]}],"struck":[],"draft":"Hi Noor,\n\nThe Team plan costs 29 EUR a month.\n\nBest,\nRobin Vale","calls":[]},"marks":{"add":["Drafted","Prospect"],"remove":[],"star":false,"archive":false},"draft":{"record":{"message_id":"<ea0f9a1f24204b2fbb76c4790fa7419f@kettle.example>","person":"ada@shop.example","made_at":"2026-12-31T12:10:30.119925Z","fingerprint":"4c82988d8691d29e6df0b725c00f0b878f1666ebf9a5ef205b2746de0b85b886","answers":["c56716a3fc3d9ac3da8e983d4d16fa0b9cdacdfcee90e4a1802f24bab584141a"],"passages":{"plans.md":"v1"},"status":"waiting"},"subject":"Re: Team plan","basis":{"since":"2026-12-01T12:00:29Z","refs":[]},"replaces":{}}}');
CREATE TABLE mail (
    key TEXT PRIMARY KEY,
    person TEXT,
    needs_owner INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
INSERT INTO "mail" VALUES('a605dd8be4cf9499ca2f540ed2dd84b39c624df5880cc31b278c562b05c50755','noor@bakery.example',0,'{"key":"a605dd8be4cf9499ca2f540ed2dd84b39c624df5880cc31b278c562b05c50755","ref":"2976639523:1:INBOX","arrived":"2026-12-31T12:00:29Z","message_id":"<6bfec8c846c74e78aabeeb3847fb5f3e@mail.example>","references":[],"person":"noor@bakery.example","readers":["noor@bakery.example"],"subject":"Team plan","text":"Hello,\n\nWe are looking at Kettle for our bakery. What does the Team plan cost?","attachments":[],"marked_answered":false}');
CREATE TABLE position (
    mailbox TEXT PRIMARY KEY,
    horizon TEXT NOT NULL,
    cursor TEXT NOT NULL,
    caught_up_at TEXT NOT NULL
) STRICT;
INSERT INTO "position" VALUES('robin@kettle.example','2026-12-28T12:10:29.236603+00:00','{"INBOX": [2976639523, 2], "Sent": [2976605772, 0]}','2026-12-28T12:10:29.236603+00:00');
CREATE TABLE queue (
    ref TEXT PRIMARY KEY,
    due_at TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    readable INTEGER NOT NULL DEFAULT 0,
    calls TEXT NOT NULL DEFAULT '[]'
) STRICT;
INSERT INTO "queue" VALUES('2976639523:2:INBOX','2026-12-31T12:10:29.976909+00:00',1,1,'[]');
CREATE TABLE receipts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT,
    record TEXT NOT NULL
) STRICT;
INSERT INTO "receipts" VALUES(1,'noor@bakery.example','{"at":"2026-12-31T12:10:29.548298Z","key":"a605dd8be4cf9499ca2f540ed2dd84b39c624df5880cc31b278c562b05c50755","message_id":"<6bfec8c846c74e78aabeeb3847fb5f3e@mail.example>","person":"noor@bakery.example","subject":"Team plan","action":"drafted","reason":"every question is answered","category":"prospect","category_reason":"scripted","labels":["Prospect","Drafted"],"starred":false,"earlier":[],"questions":[{"text":"What does it cost?","answered":true,"nearest":[{"where":"plans.md","version":"v1","kind":"public","text":"The Team plan costs 29 EUR a month. It covers up to 40 staff."}]}],"sentences":[{"text":"The Team plan costs 29 EUR a month.","sources":[{"where":"plans.md","version":"v1","kind":"public","text":"The Team plan costs 29 EUR a month."}]}],"struck":[],"draft":"Hi Noor,\n\nThe Team plan costs 29 EUR a month.\n\nBest,\nRobin Vale","calls":[]}');
CREATE TABLE stuck_redrafts (ref TEXT PRIMARY KEY) STRICT;
CREATE INDEX mail_by_person ON mail (person);
CREATE INDEX mail_needing_owner ON mail (key) WHERE needs_owner;
CREATE INDEX drafts_by_person ON drafts (person);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('receipts',1);
COMMIT;
