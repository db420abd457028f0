-- The rowid is that of a message, or of a thread's message 0 for its title.
CREATE TABLE search (rowid BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL);
CREATE INDEX search_terms ON search USING GIN (terms);

CREATE TABLE leases (node TEXT PRIMARY KEY, until TIMESTAMPTZ NOT NULL);
