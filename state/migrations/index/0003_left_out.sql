-- What was left out of a page: a JSON list of places, each with its reason. Every page is read again.
ALTER TABLE pages ADD COLUMN left_out TEXT NOT NULL DEFAULT '[]';
