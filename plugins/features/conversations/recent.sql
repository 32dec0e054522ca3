-- Newest first. The parameters are a Filter's, but for the first: whether to leave out what has
-- been extracted.
SELECT id, run
FROM messages
WHERE NOT (?1 AND extracted)
  AND (?2 = '' OR project IN (?2, ''))
  AND (?3 = '' OR substr(session, 1, length(?3)) = ?3)
  AND (?4 = '' OR role = ?4) AND (?5 = '' OR type = ?5) AND (?6 IS NULL OR importance = ?6)
  AND id >= ?7 * 1000 AND at >= ?7
ORDER BY id DESC
LIMIT ?8
