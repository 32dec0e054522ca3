-- A message without its words, which are in `words`. Its id is its time in
-- milliseconds times 1,000, or the next that is free: the index then gives the newest first.
CREATE TABLE messages (
    id         INTEGER PRIMARY KEY,
    project    TEXT NOT NULL,
    session    TEXT NOT NULL,
    squad      TEXT NOT NULL,
    agent      TEXT NOT NULL,
    role       TEXT NOT NULL,
    type       TEXT NOT NULL,
    importance TEXT NOT NULL,
    at         INTEGER NOT NULL,
    digest     INTEGER NOT NULL,  -- Of its role and words.
    extracted  INTEGER NOT NULL DEFAULT 0,
    run        TEXT NOT NULL DEFAULT '',  -- The last that was given it to extract.
    UNIQUE (digest, session),             -- A hook and the transcript both have it.
    UNIQUE (digest, at, project)          -- A fork has copied it.
);

CREATE INDEX unplaced ON messages (session) WHERE project = '';

-- `content` has the marks of marks.hpp. `facets` has a word each for its role, importance and project,
-- so that the index skips most of what a filter would turn down.
CREATE VIRTUAL TABLE words USING fts5(
    content, facets, tokenize = 'porter unicode61 remove_diacritics 2'
);

-- How far each transcript has been read.
CREATE TABLE files (
    path    TEXT PRIMARY KEY,
    stamp   INTEGER NOT NULL,
    project TEXT NOT NULL,
    session TEXT NOT NULL,
    ignored INTEGER NOT NULL,
    read    INTEGER NOT NULL,
    ending  INTEGER NOT NULL  -- A digest of the bytes before that point.
) WITHOUT ROWID;

CREATE INDEX files_of_session ON files (session);
