-- The newest matches, each with millionths of its score. The parameters are a Filter's.
SELECT words.rowid, bm25(words, 1, 0) * -1000000
FROM words CROSS JOIN messages ON messages.id = words.rowid
WHERE words MATCH ?1
  AND (?2 = '' OR project IN (?2, ''))
  AND (?3 = '' OR substr(session, 1, length(?3)) = ?3)
  AND (?4 = '' OR role = ?4) AND (?5 = '' OR type = ?5) AND (?6 IS NULL OR importance = ?6)
  AND at >= ?7
ORDER BY words.rowid DESC
LIMIT ?8
