-- Format 1 of the journal. Times are milliseconds since 1970, and money is millionths of a dollar.

CREATE TABLE runs (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,  -- Also its byte in the lock file.
    id          TEXT NOT NULL UNIQUE,
    project     TEXT NOT NULL,
    target      TEXT NOT NULL,
    headline    TEXT NOT NULL,                      -- The beginning of what the user asked for.
    status      TEXT NOT NULL,                      -- 'running' with a free lock is interrupted.
    started_at  INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL DEFAULT 0,
    budget      INTEGER,
    settings    TEXT NOT NULL,                      -- RunSettings
    workspace   TEXT NOT NULL,
    team        INTEGER NOT NULL
);
CREATE INDEX runs_by_project ON runs (project, number);

-- Apart from `runs`, whose rows are rewritten at each commit, because a plan can be large.
CREATE TABLE plans (
    run  INTEGER PRIMARY KEY,
    plan TEXT NOT NULL                              -- Plan
);

-- The tasks of a plan that were added or changed while it ran.
CREATE TABLE amendments (
    run      INTEGER NOT NULL,
    position INTEGER NOT NULL,
    task     TEXT NOT NULL,                         -- PlanTask
    PRIMARY KEY (run, position)
);

CREATE TABLE tasks (
    run      INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    agent    TEXT NOT NULL,
    account  TEXT NOT NULL,                         -- "SQUAD/AGENT", or empty.
    backend  TEXT NOT NULL,
    model    TEXT NOT NULL,
    status   TEXT NOT NULL,
    failure  TEXT,                                  -- Failure
    evidence TEXT NOT NULL,                         -- Against its last work.
    reworks  INTEGER NOT NULL,
    receipt  TEXT,                                  -- Receipt
    title    TEXT NOT NULL,
    after    TEXT,                                  -- The names of its dependencies.
    part     TEXT NOT NULL,
    owner    TEXT NOT NULL,
    question TEXT NOT NULL,
    cleared  INTEGER NOT NULL,
    leaving  INTEGER NOT NULL,
    PRIMARY KEY (run, position)
) WITHOUT ROWID;

-- Spend is recorded here while an attempt runs, so that it survives the runner.
CREATE TABLE attempts (
    run                     INTEGER NOT NULL,
    task                    INTEGER NOT NULL,
    number                  INTEGER NOT NULL,
    backend                 TEXT NOT NULL,
    model                   TEXT NOT NULL,
    started_at              INTEGER NOT NULL,
    duration_ms             INTEGER NOT NULL,
    cost                    INTEGER NOT NULL,
    estimated               INTEGER NOT NULL,
    input_tokens            INTEGER NOT NULL,
    output_tokens           INTEGER NOT NULL,
    cache_write_tokens      INTEGER NOT NULL,
    cache_write_hour_tokens INTEGER NOT NULL,
    cache_read_tokens       INTEGER NOT NULL,
    conversation            TEXT NOT NULL,
    denials                 TEXT,                   -- [Denial]
    directory               TEXT NOT NULL,          -- Empty unless it can edit or was placed.
    unjudged                INTEGER NOT NULL,       -- Its agent has finished, and no more.
    teammate                TEXT NOT NULL,
    PRIMARY KEY (run, task, number)
) WITHOUT ROWID;

-- The same spend by when it happened, for the caps that span runs.
CREATE TABLE charges (
    at      INTEGER NOT NULL,                       -- A quarter of an hour: any local day begins on one.
    project TEXT NOT NULL,
    account TEXT NOT NULL,
    cost    INTEGER NOT NULL,
    PRIMARY KEY (at, project, account)
) WITHOUT ROWID;

-- And by model, for the ledger, which reads on from the last row that it has seen.
CREATE TABLE usage (
    id                      INTEGER PRIMARY KEY AUTOINCREMENT,
    at                      INTEGER NOT NULL,
    run                     INTEGER NOT NULL,
    task                    INTEGER NOT NULL,
    attempt                 INTEGER NOT NULL,
    conversation            TEXT NOT NULL,
    model                   TEXT NOT NULL,
    calls                   INTEGER NOT NULL,
    cost                    INTEGER NOT NULL,
    input_tokens            INTEGER NOT NULL,
    output_tokens           INTEGER NOT NULL,
    cache_write_tokens      INTEGER NOT NULL,
    cache_write_hour_tokens INTEGER NOT NULL,
    cache_read_tokens       INTEGER NOT NULL
);

-- The last time that a run met each backend's quota.
CREATE TABLE limits (
    backend   TEXT PRIMARY KEY,
    at        INTEGER NOT NULL,
    resets_at INTEGER,
    message   TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE events (
    run      INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    task     TEXT NOT NULL,                         -- Empty for the run's own events.
    type     TEXT NOT NULL,
    data     TEXT NOT NULL,
    PRIMARY KEY (run, sequence)
) WITHOUT ROWID;

-- A run's inbox, which any process may post to.
CREATE TABLE messages (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    run       INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    sender    TEXT NOT NULL,
    recipient TEXT NOT NULL,
    text      TEXT NOT NULL,                        -- Of orders: [Order]
    status    TEXT NOT NULL,
    reason    TEXT NOT NULL,                        -- Of orders: the names added, or a Problem.
    hops      INTEGER NOT NULL
);
CREATE INDEX messages_by_run ON messages (run, id);
