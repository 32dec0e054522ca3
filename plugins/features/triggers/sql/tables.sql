-- Format 1 of the store, for SQLite and PostgreSQL alike. Times are milliseconds since 1970.

CREATE TABLE trigger_format (version INTEGER NOT NULL);
INSERT INTO trigger_format VALUES (1);

CREATE TABLE trigger_states (
    project   TEXT NOT NULL,
    id        TEXT NOT NULL,               -- "SQUAD/NAME"
    condition TEXT NOT NULL,               -- These two are as synced, to tell when they change.
    declared  INTEGER NOT NULL,
    enabled   INTEGER NOT NULL,
    since     BIGINT NOT NULL,             -- Earlier times and events do not count.
    PRIMARY KEY (project, id)
);

-- To fire a trigger is to insert its next number, which only one scheduler can.
CREATE TABLE trigger_firings (
    project TEXT NOT NULL,
    id      TEXT NOT NULL,
    number  BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    covers  BIGINT NOT NULL,               -- Times and events up to this one are dealt with.
    token   TEXT NOT NULL,                 -- It is in the run's task too.
    journal TEXT NOT NULL,                 -- Whose run it is.
    kind    TEXT NOT NULL,
    detail  TEXT NOT NULL,                 -- What came with its event.
    status  TEXT NOT NULL,
    run     TEXT NOT NULL,
    error   TEXT NOT NULL,
    PRIMARY KEY (project, id, number)
);

-- The latest of each name.
CREATE TABLE trigger_events (
    project TEXT NOT NULL,
    name    TEXT NOT NULL,
    at      BIGINT NOT NULL,               -- It rises with each event, whatever the clock does.
    detail  TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

CREATE TABLE metric_values (
    project    TEXT NOT NULL,
    name       TEXT NOT NULL,
    value      DOUBLE PRECISION NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (project, name)
);
