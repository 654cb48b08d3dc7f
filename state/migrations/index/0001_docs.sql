-- Everything here is derived from the owner's docs, so the file can be deleted at any time.

CREATE TABLE pages (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL -- differs when the page has to be read again
) STRICT;

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    page TEXT NOT NULL REFERENCES pages,
    version TEXT NOT NULL, -- a digest of title and text
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    place TEXT NOT NULL,
    url TEXT,
    position INTEGER NOT NULL
) STRICT;
CREATE INDEX passages_by_page ON passages (page);
CREATE INDEX passages_by_version ON passages (version);

CREATE VIRTUAL TABLE passage_words USING fts5 (
    title, text,
    content = passages, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);

CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passage_words (rowid, title, text) VALUES (new.id, new.title, new.text);
END;

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passage_words (passage_words, rowid, title, text)
    VALUES ('delete', old.id, old.title, old.text);
END;

-- Keyed by content, so an edit to one section leaves the vectors of the page's others in place.
CREATE TABLE vectors (
    version TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
) STRICT;
