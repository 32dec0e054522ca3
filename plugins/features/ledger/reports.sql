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
