-- The full-text index holds Snowball stems. SQLite's own Porter stemmer takes "internal" and
-- "international" for one word.
DROP TRIGGER passage_added;
DROP TRIGGER passage_removed;
DROP TABLE passage_words;
DELETE FROM passages;
DELETE FROM pages;

-- Such as "2 of 5", where a section is too long for one passage.
ALTER TABLE passages ADD COLUMN part TEXT NOT NULL DEFAULT '';

CREATE VIRTUAL TABLE passage_words USING fts5 (
    title, text, tokenize = 'unicode61 remove_diacritics 2'
);

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    DELETE FROM passage_words WHERE rowid = old.id;
END;
