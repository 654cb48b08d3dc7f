-- The report's links carry it, to prove that a note to draftd is the owner's.
ALTER TABLE upkeep ADD COLUMN note_token TEXT;
UPDATE upkeep SET note_token = lower(hex(randomblob(12)));

-- When another draftd was last seen at work in the same mailbox.
ALTER TABLE health ADD COLUMN second_draftd_at TEXT;
