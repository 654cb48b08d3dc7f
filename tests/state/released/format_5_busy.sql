-- The state as format 5 wrote it, with each kind of job queued and four plans cut short by a crash.
PRAGMA user_version = 5;
BEGIN TRANSACTION;
CREATE TABLE alerts (
    key TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    line TEXT NOT NULL,
    is_sent INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE calls (
    key TEXT PRIMARY KEY,
    arguments TEXT NOT NULL, -- a digest
    receipt INTEGER NOT NULL REFERENCES receipts
) STRICT;
CREATE TABLE corrections (
    key TEXT PRIMARY KEY,
    person TEXT,
    record TEXT NOT NULL
) STRICT;
CREATE TABLE desk (
    horizon TEXT,
    polled_at TEXT,
    good_at TEXT,
    fault TEXT
) STRICT;
INSERT INTO "desk" VALUES('2026-12-30T13:47:32.475616+00:00','2027-01-02T13:47:32.475613+00:00',NULL,'The desk is down; wait.');
CREATE TABLE desk_threads (
    id TEXT PRIMARY KEY,
    activity TEXT, -- as the desk listed it when it was last queued
    closed_after TEXT -- the key of the message after which it was archived, or left to the staff
) STRICT;
CREATE TABLE drafts (
    message_id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    record TEXT NOT NULL
) STRICT;
INSERT INTO "drafts" VALUES('<97075629f42c4e249d4d6e00dd1f9e52@kettle.example>','kay@shop.example','{"message_id":"<97075629f42c4e249d4d6e00dd1f9e52@kettle.example>","person":"kay@shop.example","made_at":"2027-01-02T13:47:32.077605Z","fingerprint":"85299a08dc2a8d3c8d664cc2785e297df209ba2deda0a8ad5af0830c16c13836","answers":[],"status":"waiting","outreach":"Hello,\n\nYou asked about the Team plan for your bakery.\n\nThe Team plan costs 29 EUR a month.\n\nIs that still on your list?\n\nBest,\nRobin Vale","receipt":null,"checked":null,"is_steered":false,"earlier":[],"ref":"1798105034:3:Drafts","reply":null}');
INSERT INTO "drafts" VALUES('<4c496718a26544e69196f99b71fe46e3@kettle.example>','noor@bakery.example','{"message_id":"<4c496718a26544e69196f99b71fe46e3@kettle.example>","person":"noor@bakery.example","made_at":"2027-01-02T13:47:31.759302Z","fingerprint":"984e54fd93b78c06f60b933b879c86f6087c55d9c33aeb44f1059ea1d43e9169","answers":["c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31"],"status":"waiting","outreach":null,"receipt":1,"checked":null,"is_steered":false,"earlier":[],"ref":"1798105034:1:Drafts","reply":null}');
INSERT INTO "drafts" VALUES('<337dbbf02d6f42f686bded8a7051d211@kettle.example>','ada@shop.example','{"message_id":"<337dbbf02d6f42f686bded8a7051d211@kettle.example>","person":"ada@shop.example","made_at":"2027-01-02T13:47:32.333774Z","fingerprint":"a5ea29857768c6dc55a6abec938eb41970e2ed3951982ed4c411acf5a89c1055","answers":["ab710356d85da2af95345c440815bdfd447867a6c21b79a4a7a456846da5a0e7"],"status":"waiting","outreach":null,"receipt":null,"checked":null,"is_steered":false,"earlier":[],"ref":null,"reply":null}');
INSERT INTO "drafts" VALUES('<0bbb2bc7b38641b2b7721f261a515703@kettle.example>','lou@shop.example','{"message_id":"<0bbb2bc7b38641b2b7721f261a515703@kettle.example>","person":"lou@shop.example","made_at":"2027-01-02T13:47:31.982413Z","fingerprint":"37408cbfc7ac5ddb8770f4b5644dfe2673c75cdd7c85b1ba09c55f337c274a56","answers":[],"status":"waiting","outreach":"Hello,\n\nYou asked about the Team plan for your bakery.\n\nThe Team plan costs 29 EUR a month.\n\nIs that still on your list?\n\nBest,\nRobin Vale","receipt":3,"checked":null,"is_steered":false,"earlier":[],"ref":"1798105034:2:Drafts","reply":null}');
INSERT INTO "drafts" VALUES('<493ee74025c6433e8e9cab4e68f02df8@kettle.example>','noor@bakery.example','{"message_id":"<493ee74025c6433e8e9cab4e68f02df8@kettle.example>","person":"noor@bakery.example","made_at":"2027-01-02T13:47:32.434119Z","fingerprint":"984e54fd93b78c06f60b933b879c86f6087c55d9c33aeb44f1059ea1d43e9169","answers":["c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31"],"status":"waiting","outreach":null,"receipt":null,"checked":null,"is_steered":false,"earlier":["1798105034:1:Drafts"],"ref":null,"reply":null}');
CREATE TABLE forgotten (
    digest TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    stop TEXT -- why they get no outreach, if they get none
) STRICT;
CREATE TABLE health (
    good_at TEXT,
    fault TEXT
) STRICT;
INSERT INTO "health" VALUES('2027-01-02T13:47:32.469646+00:00',NULL);
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    plan TEXT NOT NULL
) STRICT;
INSERT INTO "journal" VALUES(1,'{"message":{"key":"lead 3","ref":"","arrived":"2027-01-02T13:47:32.054043Z","message_id":null,"references":[],"person":"kay@shop.example","sender":null,"name":"","alias":"","readers":[],"subject":"","text":"","attachments":[],"marked_answered":false,"bot_answers":[],"marked_handled":false,"is_with_staff":false,"ends_at":null},"receipt":{"id":null,"at":"2027-01-02T13:47:32.077470Z","key":"lead 3","message_id":null,"person":"kay@shop.example","subject":"Kettle: Plans and prices","action":"drafted","reason":"a follow-up was due","origin":"lead","ref":null,"lead_id":3,"attachments":[],"instruction":"","category":"other","category_reason":"","labels":[],"starred":false,"earlier":[],"questions":[],"sentences":[{"text":"You asked about the Team plan for your bakery.","sources":[{"where":"your note 2027-01-02","version":"fdf06edaff9a9e82","kind":"note","text":"Asked about the Team plan for her bakery.","url":null}]},{"text":"The Team plan costs 29 EUR a month.","sources":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month.","url":null}]},{"text":"Is that still on your list?","sources":[]}],"struck":[],"disputes":[],"bot_errors":[],"look_ups":[],"not_consulted":[],"draft":"Hello,\n\nYou asked about the Team plan for your bakery.\n\nThe Team plan costs 29 EUR a month.\n\nIs that still on your list?\n\nBest,\nRobin Vale","calls":[]},"marks":{"add":[],"remove":[],"star":false,"archive":false},"draft":{"record":{"message_id":"<97075629f42c4e249d4d6e00dd1f9e52@kettle.example>","person":"kay@shop.example","made_at":"2027-01-02T13:47:32.077605Z","fingerprint":"85299a08dc2a8d3c8d664cc2785e297df209ba2deda0a8ad5af0830c16c13836","answers":[],"status":"waiting","outreach":"Hello,\n\nYou asked about the Team plan for your bakery.\n\nThe Team plan costs 29 EUR a month.\n\nIs that still on your list?\n\nBest,\nRobin Vale","receipt":null,"checked":null,"is_steered":false,"earlier":[],"ref":null,"reply":null},"subject":"Kettle: Plans and prices","basis":{"since":"2026-07-06T13:47:32.054043Z","refs":[]},"replaces":{},"must_replace":false},"handles_message":false,"heard":{"author":null,"asks_to_stop":false},"once":null,"withdraws":{},"errand":null,"rechecks":null,"note_marks":{"add":[],"remove":[],"star":false,"archive":false}}');
INSERT INTO "journal" VALUES(2,'{"message":{"key":"ab710356d85da2af95345c440815bdfd447867a6c21b79a4a7a456846da5a0e7","ref":"1798109044:4:INBOX","arrived":"2027-01-02T13:37:32Z","message_id":"<ccd50cf2343d43c0975ebfdd760c438e@mail.example>","references":[],"person":"ada@shop.example","sender":"ada@shop.example","name":"Ada Oak","alias":"help@kettle.example","readers":["ada@shop.example"],"subject":"Team plan","text":"What does it cost? But please stop emailing me after that.","attachments":[],"marked_answered":false,"bot_answers":[],"marked_handled":false,"is_with_staff":false,"ends_at":null},"receipt":{"id":null,"at":"2027-01-02T13:47:32.333542Z","key":"ab710356d85da2af95345c440815bdfd447867a6c21b79a4a7a456846da5a0e7","message_id":"<ccd50cf2343d43c0975ebfdd760c438e@mail.example>","person":"ada@shop.example","subject":"Team plan","action":"drafted","reason":"every question is answered","origin":"mail","ref":"1798109044:4:INBOX","lead_id":null,"attachments":[],"instruction":"","category":"prospect","category_reason":"scripted","labels":["Prospect","Drafted"],"starred":false,"earlier":[],"questions":[{"text":"What does it cost?","answered":true,"nearest":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month. It covers up to 40 staff.","url":null}],"terms":["price"],"context":"What does it cost? But please stop emailing me after that."}],"sentences":[{"text":"The Team plan costs 29 EUR a month.","sources":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month.","url":null}]}],"struck":[{"text":"Hi Noor,","reason":"no source names Noor"}],"disputes":[],"bot_errors":[],"look_ups":[],"not_consulted":[],"draft":"The Team plan costs 29 EUR a month.\n\nBest,\nRobin Vale","calls":[]},"marks":{"add":["Prospect","Drafted"],"remove":[],"star":false,"archive":true},"draft":{"record":{"message_id":"<337dbbf02d6f42f686bded8a7051d211@kettle.example>","person":"ada@shop.example","made_at":"2027-01-02T13:47:32.333774Z","fingerprint":"a5ea29857768c6dc55a6abec938eb41970e2ed3951982ed4c411acf5a89c1055","answers":["ab710356d85da2af95345c440815bdfd447867a6c21b79a4a7a456846da5a0e7"],"status":"waiting","outreach":null,"receipt":null,"checked":null,"is_steered":false,"earlier":[],"ref":null,"reply":null},"subject":"Re: Team plan","basis":{"since":"2026-12-03T13:37:32Z","refs":[]},"replaces":{},"must_replace":false},"handles_message":true,"heard":{"author":{"address":"ada@shop.example","name":"Ada Oak"},"asks_to_stop":true},"once":null,"withdraws":{},"errand":null,"rechecks":null,"note_marks":{"add":[],"remove":[],"star":false,"archive":false}}');
INSERT INTO "journal" VALUES(3,'{"message":{"key":"draft <0bbb2bc7b38641b2b7721f261a515703@kettle.example>","ref":"","arrived":"2027-01-02T13:47:31.982413Z","message_id":null,"references":[],"person":"lou@shop.example","sender":null,"name":"","alias":"","readers":[],"subject":"Kettle: Plans and prices","text":"","attachments":[],"marked_answered":false,"bot_answers":[],"marked_handled":false,"is_with_staff":false,"ends_at":null},"receipt":{"id":null,"at":"2027-01-02T13:47:32.378877Z","key":"draft <0bbb2bc7b38641b2b7721f261a515703@kettle.example>","message_id":null,"person":"lou@shop.example","subject":"Kettle: Plans and prices","action":"skipped","reason":"the docs changed under its draft; the follow-up was withdrawn, and is due again","origin":"docs","ref":null,"lead_id":null,"attachments":[],"instruction":"","category":null,"category_reason":"","labels":[],"starred":false,"earlier":[],"questions":[],"sentences":[],"struck":[],"disputes":[],"bot_errors":[],"look_ups":[],"not_consulted":[],"draft":null,"calls":[]},"marks":{"add":[],"remove":[],"star":false,"archive":false},"draft":null,"handles_message":false,"heard":{"author":null,"asks_to_stop":false},"once":null,"withdraws":{"1798105034:2:Drafts":{"message_id":"<0bbb2bc7b38641b2b7721f261a515703@kettle.example>","person":"lou@shop.example","made_at":"2027-01-02T13:47:31.982413Z","fingerprint":"37408cbfc7ac5ddb8770f4b5644dfe2673c75cdd7c85b1ba09c55f337c274a56","answers":[],"status":"waiting","outreach":"Hello,\n\nYou asked about the Team plan for your bakery.\n\nThe Team plan costs 29 EUR a month.\n\nIs that still on your list?\n\nBest,\nRobin Vale","receipt":3,"checked":null,"is_steered":false,"earlier":[],"ref":"1798105034:2:Drafts","reply":null}},"errand":{"cause":"changed","about":"<0bbb2bc7b38641b2b7721f261a515703@kettle.example>"},"rechecks":null,"note_marks":{"add":[],"remove":[],"star":false,"archive":false}}');
INSERT INTO "journal" VALUES(4,'{"message":{"key":"c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31","ref":"1798109044:1:INBOX","arrived":"2027-01-02T13:37:31Z","message_id":"<asked@mail.example>","references":[],"person":"noor@bakery.example","sender":"noor@bakery.example","name":"Noor Haddad","alias":"help@kettle.example","readers":["noor@bakery.example"],"subject":"Team plan","text":"Hello,\n\nWe are looking at Kettle for our bakery. What does the Team plan cost?","attachments":[],"marked_answered":false,"bot_answers":[],"marked_handled":false,"is_with_staff":false,"ends_at":null},"receipt":{"id":null,"at":"2027-01-02T13:47:32.433953Z","key":"c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31","message_id":"<asked@mail.example>","person":"noor@bakery.example","subject":"Team plan","action":"drafted","reason":"your note asked for a draft; every question is answered","origin":"owner","ref":"1798109044:1:INBOX","lead_id":null,"attachments":[],"instruction":"","category":"prospect","category_reason":"scripted","labels":["Prospect","Drafted"],"starred":false,"earlier":["replaces the draft of 2027-01-02: \"Re: Team plan\" <4c496718a26544e69196f99b71fe46e3@kettle.example>"],"questions":[{"text":"What does it cost?","answered":true,"nearest":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month. It covers up to 40 staff.","url":null}],"terms":["price"],"context":"Hello,\n\nWe are looking at Kettle for our bakery. What does the Team plan cost?"}],"sentences":[{"text":"The Team plan costs 29 EUR a month.","sources":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month.","url":null}]}],"struck":[],"disputes":[],"bot_errors":[],"look_ups":[],"not_consulted":[],"draft":"Hi Noor,\n\nThe Team plan costs 29 EUR a month.\n\nBest,\nRobin Vale","calls":[]},"marks":{"add":["Prospect","Drafted"],"remove":["Redraft"],"star":false,"archive":true},"draft":{"record":{"message_id":"<493ee74025c6433e8e9cab4e68f02df8@kettle.example>","person":"noor@bakery.example","made_at":"2027-01-02T13:47:32.434119Z","fingerprint":"984e54fd93b78c06f60b933b879c86f6087c55d9c33aeb44f1059ea1d43e9169","answers":["c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31"],"status":"waiting","outreach":null,"receipt":null,"checked":null,"is_steered":false,"earlier":["1798105034:1:Drafts"],"ref":null,"reply":null},"subject":"Re: Team plan","basis":{"since":"2026-12-03T13:37:31Z","refs":["1798105034:1:Drafts"]},"replaces":{"1798105034:1:Drafts":{"message_id":"<4c496718a26544e69196f99b71fe46e3@kettle.example>","person":"noor@bakery.example","made_at":"2027-01-02T13:47:31.759302Z","fingerprint":"984e54fd93b78c06f60b933b879c86f6087c55d9c33aeb44f1059ea1d43e9169","answers":["c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31"],"status":"waiting","outreach":null,"receipt":1,"checked":null,"is_steered":false,"earlier":[],"ref":"1798105034:1:Drafts","reply":null}},"must_replace":false},"handles_message":true,"heard":{"author":{"address":"noor@bakery.example","name":"Noor Haddad"},"asks_to_stop":false},"once":{"key":"note 15876ab5a9b91c89abe627a69ed5fd83c75534b5dfadff23557a737a8251ef1f","arguments":""},"withdraws":{},"errand":{"cause":"note","about":"1798053637:1:Sent"},"rechecks":null,"note_marks":{"add":["Done"],"remove":[],"star":false,"archive":false}}');
CREATE TABLE leads (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    email TEXT UNIQUE,
    record TEXT NOT NULL
) STRICT;
INSERT INTO "leads" VALUES(1,'noor@bakery.example','{"name":"Noor Haddad","email":"noor@bakery.example","company":"","status":"new","follow_up":null,"notes":[{"text":"Hello, We are looking at Kettle for our bakery. What does the Team plan cost?","day":"2027-01-02","is_theirs":true}],"heard_at":"2027-01-02T13:37:31Z","written_at":null,"withdraw_before":null,"needs_review":false}');
INSERT INTO "leads" VALUES(2,'lou@shop.example','{"name":"Lou Fenn","email":"lou@shop.example","company":"","status":"new","follow_up":null,"notes":[{"text":"Asked about the Team plan for her bakery.","day":"2027-01-02","is_theirs":false}],"heard_at":null,"written_at":null,"withdraw_before":null,"needs_review":false}');
INSERT INTO "leads" VALUES(3,'kay@shop.example','{"name":"Kay Orr","email":"kay@shop.example","company":"","status":"new","follow_up":"2027-01-02","notes":[{"text":"Asked about the Team plan for her bakery.","day":"2027-01-02","is_theirs":false}],"heard_at":null,"written_at":null,"withdraw_before":null,"needs_review":false}');
CREATE TABLE mail (
    key TEXT PRIMARY KEY,
    person TEXT,
    needs_owner INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
INSERT INTO "mail" VALUES('c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31','noor@bakery.example',0,'{"key":"c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31","ref":"1798109044:1:INBOX","arrived":"2027-01-02T13:37:31Z","message_id":"<asked@mail.example>","references":[],"person":"noor@bakery.example","sender":"noor@bakery.example","name":"Noor Haddad","alias":"help@kettle.example","readers":["noor@bakery.example"],"subject":"Team plan","text":"Hello,\n\nWe are looking at Kettle for our bakery. What does the Team plan cost?","attachments":[],"marked_answered":false,"bot_answers":[],"marked_handled":false,"is_with_staff":false,"ends_at":null}');
INSERT INTO "mail" VALUES('7cfb42ab79fcaf6fc710ccbf3343300702853d3da70e6d0b30537f44ce440c45','news@shop.example',0,'{"key":"7cfb42ab79fcaf6fc710ccbf3343300702853d3da70e6d0b30537f44ce440c45","ref":"1798109044:2:INBOX","arrived":"2027-01-02T13:37:31Z","message_id":"<83057ff51a734a588efb7a650a7569ce@mail.example>","references":[],"person":"news@shop.example","sender":"news@shop.example","name":"","alias":"help@kettle.example","readers":["news@shop.example"],"subject":"Team plan","text":"","attachments":[],"marked_answered":false,"bot_answers":[],"marked_handled":false,"is_with_staff":false,"ends_at":null}');
CREATE TABLE own_answers (
    key TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    seen_at TEXT NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE TABLE position (
    mailbox TEXT PRIMARY KEY,
    horizon TEXT NOT NULL,
    cursor TEXT NOT NULL,
    caught_up_at TEXT NOT NULL
) STRICT;
INSERT INTO "position" VALUES('b1e6e32d0f634b8f951f72e46de8351b','2026-12-30T13:47:31.517322+00:00','{"INBOX": [1798109044, 4], "Sent": [1798053637, 1]}','2026-12-30T13:47:31.517322+00:00');
CREATE TABLE queue (
    ref TEXT PRIMARY KEY,
    due_at TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    readable INTEGER NOT NULL DEFAULT 0,
    calls TEXT NOT NULL DEFAULT '[]'
, can_wait INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO "queue" VALUES('errand:changed:<0bbb2bc7b38641b2b7721f261a515703@kettle.example>','2027-01-02T13:47:32.141991+00:00',1,1,'[]',0);
INSERT INTO "queue" VALUES('errand:note:1798053637:1:Sent','2027-01-02T13:47:32.196620+00:00',1,1,'[]',0);
INSERT INTO "queue" VALUES('1798109044:4:INBOX','2027-01-02T13:47:32.274739+00:00',1,1,'[]',0);
INSERT INTO "queue" VALUES('errand:gained:c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31','2027-01-02T13:47:32.472870+00:00',0,1,'[]',0);
INSERT INTO "queue" VALUES('errand:reclassed:c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31','2027-01-02T13:47:32.473915+00:00',0,1,'[]',0);
INSERT INTO "queue" VALUES('desk:7','2027-01-02T13:47:32.474780+00:00',0,0,'[]',0);
CREATE TABLE receipts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT,
    record TEXT NOT NULL
) STRICT;
INSERT INTO "receipts" VALUES(1,'noor@bakery.example','{"at":"2027-01-02T13:47:31.759106Z","key":"c1586e643f490c8355af8d40dab377b84693649acbe807445ac0d5a8321f7b31","message_id":"<asked@mail.example>","person":"noor@bakery.example","subject":"Team plan","action":"drafted","reason":"every question is answered","origin":"mail","ref":"1798109044:1:INBOX","lead_id":null,"attachments":[],"instruction":"","category":"prospect","category_reason":"scripted","labels":["Prospect","Drafted"],"starred":false,"earlier":[],"questions":[{"text":"What does it cost?","answered":true,"nearest":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month. It covers up to 40 staff.","url":null}],"terms":["price"],"context":"Hello,\n\nWe are looking at Kettle for our bakery. What does the Team plan cost?"}],"sentences":[{"text":"The Team plan costs 29 EUR a month.","sources":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month.","url":null}]}],"struck":[],"disputes":[],"bot_errors":[],"look_ups":[],"not_consulted":[],"draft":"Hi Noor,\n\nThe Team plan costs 29 EUR a month.\n\nBest,\nRobin Vale","calls":[]}');
INSERT INTO "receipts" VALUES(2,'news@shop.example','{"at":"2027-01-02T13:47:31.785679Z","key":"7cfb42ab79fcaf6fc710ccbf3343300702853d3da70e6d0b30537f44ce440c45","message_id":"<83057ff51a734a588efb7a650a7569ce@mail.example>","person":"news@shop.example","subject":"Team plan","action":"skipped","reason":"a mailing list (List-Id)","origin":"mail","ref":"1798109044:2:INBOX","lead_id":null,"attachments":[],"instruction":"","category":"noise","category_reason":"","labels":["Noise","Skipped"],"starred":false,"earlier":[],"questions":[],"sentences":[],"struck":[],"disputes":[],"bot_errors":[],"look_ups":[],"not_consulted":[],"draft":null,"calls":[]}');
INSERT INTO "receipts" VALUES(3,'lou@shop.example','{"at":"2027-01-02T13:47:31.982283Z","key":"lead 2","message_id":null,"person":"lou@shop.example","subject":"Kettle: Plans and prices","action":"drafted","reason":"a follow-up was due","origin":"lead","ref":null,"lead_id":2,"attachments":[],"instruction":"","category":"other","category_reason":"","labels":[],"starred":false,"earlier":[],"questions":[],"sentences":[{"text":"You asked about the Team plan for your bakery.","sources":[{"where":"your note 2027-01-02","version":"fdf06edaff9a9e82","kind":"note","text":"Asked about the Team plan for her bakery.","url":null}]},{"text":"The Team plan costs 29 EUR a month.","sources":[{"where":"plans.md","version":"84db8356e569a6a1","kind":"public","text":"The Team plan costs 29 EUR a month.","url":null}]},{"text":"Is that still on your list?","sources":[]}],"struck":[],"disputes":[],"bot_errors":[],"look_ups":[],"not_consulted":[],"draft":"Hello,\n\nYou asked about the Team plan for your bakery.\n\nThe Team plan costs 29 EUR a month.\n\nIs that still on your list?\n\nBest,\nRobin Vale","calls":[]}');
CREATE TABLE reports (
    day TEXT PRIMARY KEY,
    tried_at TEXT NOT NULL,
    last_receipt INTEGER NOT NULL,
    is_placed INTEGER NOT NULL,
    fault TEXT
) STRICT;
INSERT INTO "reports" VALUES('2027-01-02','2027-01-02T13:47:31.796815+00:00',2,1,NULL);
CREATE TABLE rounds (
    day TEXT PRIMARY KEY,
    tried_at TEXT NOT NULL,
    is_done INTEGER NOT NULL
) STRICT;
INSERT INTO "rounds" VALUES('2027-01-01','2027-01-02T13:47:32.477279+00:00',1);
CREATE TABLE spending (
    day TEXT PRIMARY KEY,
    usd REAL NOT NULL
) STRICT;
INSERT INTO "spending" VALUES('2027-01-02',0.25);
CREATE TABLE stops (
    address TEXT PRIMARY KEY,
    reason TEXT NOT NULL
) STRICT;
INSERT INTO "stops" VALUES('ada@shop.example','they asked you to stop');
CREATE TABLE stuck_redrafts (ref TEXT PRIMARY KEY) STRICT;
CREATE TABLE upkeep (
    done_at TEXT,
    docs_checked_at TEXT,
    docs_stamp TEXT, -- of the docs' files, as they were then
    expired_through INTEGER NOT NULL DEFAULT 0 -- the last receipt whose text has expired
) STRICT;
INSERT INTO "upkeep" VALUES('2027-01-02T13:47:32.273555+00:00','2027-01-02T13:47:31.547936+00:00','0ef5203650790623dc5436ab6c4cb9e2c40a1b0d58176163758be7bcb32f9130',0);
CREATE INDEX mail_by_person ON mail (person);
CREATE INDEX mail_needing_owner ON mail (key) WHERE needs_owner;
CREATE INDEX drafts_by_person ON drafts (person);
CREATE INDEX mail_by_ref ON mail (json_extract(record, '$.ref'));
CREATE INDEX receipts_by_key ON receipts (json_extract(record, '$.key'));
CREATE INDEX receipts_by_person ON receipts (person);
CREATE INDEX drafts_by_status ON drafts (json_extract(record, '$.status'));
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('leads',3);
INSERT INTO "sqlite_sequence" VALUES('receipts',3);
COMMIT;
