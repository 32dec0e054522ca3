-- The replies that are new or have changed, each with the session that its own descends from.
-- The file holds credentials too, in other tables.
WITH RECURSIVE roots (id, root) AS (
    SELECT id, id FROM session WHERE parent_id IS NULL
    UNION
    SELECT session.id, root FROM session JOIN roots ON session.parent_id = roots.id
)
SELECT message.rowid, time_updated, coalesce(root, session_id), data,
       time_created < (SELECT time_created FROM session WHERE id = session_id) AS is_copy
FROM message LEFT JOIN roots ON roots.id = session_id
WHERE message.rowid > ?1 OR time_updated >= ?2
