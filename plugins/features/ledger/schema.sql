-- Sessions, projects, squads, agents, backends and models are numbers from this table.
CREATE TABLE names (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL UNIQUE
);

CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;

-- How far each transcript has been read.
CREATE TABLE files (
    path             TEXT PRIMARY KEY,
    inode            INTEGER NOT NULL,
    size             INTEGER NOT NULL,
    stamp            INTEGER NOT NULL,
    bookmark         TEXT NOT NULL,
    unreadable       INTEGER NOT NULL,
    first_unreadable INTEGER NOT NULL
) WITHOUT ROWID;

-- As it was when the folder was first seen: a worktree may be gone by the next time.
CREATE TABLE projects (
    folder  TEXT PRIMARY KEY,
    project INTEGER NOT NULL
) WITHOUT ROWID;

-- A model call, once for each session whose transcript has it. `cost` is 0 unless the assistant
-- gave one. Reading a transcript again changes nothing here.
CREATE TABLE calls (
    session          INTEGER NOT NULL,
    key              INTEGER NOT NULL,
    at               INTEGER NOT NULL,
    project          INTEGER NOT NULL,
    backend          INTEGER NOT NULL,
    model            INTEGER NOT NULL,
    cost             INTEGER NOT NULL,
    input            INTEGER NOT NULL,
    output           INTEGER NOT NULL,
    cache_write      INTEGER NOT NULL,
    cache_write_hour INTEGER NOT NULL,
    cache_read       INTEGER NOT NULL,
    PRIMARY KEY (session, key)
) WITHOUT ROWID;

CREATE INDEX copies ON calls (key);

-- Calls as an assistant's telemetry has told of them. Their keys are not those of `calls`, since
-- telemetry does not give a message's id.
CREATE TABLE reports (
    session          INTEGER NOT NULL,
    key              INTEGER NOT NULL,
    at               INTEGER NOT NULL,
    project          INTEGER NOT NULL,
    squad            INTEGER NOT NULL,
    agent            INTEGER NOT NULL,
    backend          INTEGER NOT NULL,
    model            INTEGER NOT NULL,
    input            INTEGER NOT NULL,
    output           INTEGER NOT NULL,
    cache_write      INTEGER NOT NULL,
    cache_write_hour INTEGER NOT NULL,
    cache_read       INTEGER NOT NULL,
    PRIMARY KEY (session, key)
) WITHOUT ROWID;

-- What runs have spent: the journal's entries, which outlive the journal here.
CREATE TABLE entries (
    key              INTEGER PRIMARY KEY,
    session          INTEGER NOT NULL,
    at               INTEGER NOT NULL,
    project          INTEGER NOT NULL,
    squad            INTEGER NOT NULL,
    agent            INTEGER NOT NULL,
    backend          INTEGER NOT NULL,
    model            INTEGER NOT NULL,
    calls            INTEGER NOT NULL,
    cost             INTEGER NOT NULL,
    input            INTEGER NOT NULL,
    output           INTEGER NOT NULL,
    cache_write      INTEGER NOT NULL,
    cache_write_hour INTEGER NOT NULL,
    cache_read       INTEGER NOT NULL
);

CREATE INDEX entries_of_session ON entries (session, at);

-- All that `cost` reads. It follows from the three tables above and the prices, and changes in the
-- same transaction as they do. Every time zone's days begin on a quarter of an hour.
CREATE TABLE totals (
    quarter          INTEGER NOT NULL,
    session          INTEGER NOT NULL,
    project          INTEGER NOT NULL,
    squad            INTEGER NOT NULL,
    agent            INTEGER NOT NULL,
    backend          INTEGER NOT NULL,
    model            INTEGER NOT NULL,
    unpriced         INTEGER NOT NULL,
    calls            INTEGER NOT NULL,
    cost             INTEGER NOT NULL,
    input            INTEGER NOT NULL,
    output           INTEGER NOT NULL,
    cache_write      INTEGER NOT NULL,
    cache_write_hour INTEGER NOT NULL,
    cache_read       INTEGER NOT NULL,
    PRIMARY KEY (quarter, session, project, squad, agent, backend, model, unpriced)
) WITHOUT ROWID;

CREATE INDEX totals_of_session ON totals (session);

-- The latest that transcripts say of each rate limit.
CREATE TABLE limits (
    backend      TEXT NOT NULL,
    name         TEXT NOT NULL,
    at           INTEGER NOT NULL,
    resets_at    INTEGER NOT NULL,
    used_percent INTEGER NOT NULL,
    PRIMARY KEY (backend, name)
) WITHOUT ROWID;
