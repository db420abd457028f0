-- The rowid is that of a message, or of a thread's message 0 for its title.
CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
