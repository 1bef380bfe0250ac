-- An index serves a whole account. Access is applied when it is searched, and again when its hits are read.

-- name: heads
SELECT (SELECT coalesce(max(id), 0) FROM changes WHERE account = :account),
       (SELECT coalesce(max(id), 0) FROM vectors WHERE account = :account AND model = :model);

-- name: passages_after
-- The columns are those of rows.Stored. The unary plus keeps the planner on the primary key.
SELECT p.id, p.owner, p.peer, p.kind, p.form, p.folder, p.node, p.message, p.at, p.digest,
       coalesce(m.role, ''), coalesce(m.speaker, ''), p.title, p.heading, p.defines, p.text,
       (SELECT max(b.id) FROM passages b WHERE b.node = p.node AND b.id < p.id)
FROM passages p LEFT JOIN messages m ON m.session = p.node AND m.number = p.message
WHERE p.id > :after AND +p.account = :account ORDER BY p.id LIMIT :limit;

-- name: dropped_after
SELECT passage FROM dropped_passages WHERE account = :account AND change > :after;

-- name: digests_after
SELECT digest FROM vectors WHERE account = :account AND model = :model AND id > :after;

-- name: vectors
SELECT digest, vector FROM vectors WHERE account = :account AND model = :model AND digest IN (:digests);

-- name: hits
SELECT p.id, p.node, n.uri, n.abstract, p.kind, p.form, p.heading, p.text, p.first_line, p.last_line, p.at,
       p.message, m.id, m.role, coalesce(m.speaker, f.speaker), coalesce(m.utc_offset, f.utc_offset),
       a.number, coalesce(a.first_message, s.archived + 1),
       coalesce(length(m.text), n.size),
       coalesce(m.text = p.text, NOT EXISTS (SELECT 1 FROM passages o WHERE o.node = p.node AND o.id <> p.id)),
       f.type, coalesce(f.said <> p.at, FALSE),
       (SELECT max(passage) FROM memory_evidence WHERE session = p.node AND message = p.message AND superseded),
       coalesce(r.helpful + r.used / 4.0 - r.irrelevant, 0)
FROM passages p
JOIN nodes n ON n.id = p.node
LEFT JOIN messages m ON m.session = p.node AND m.number = p.message
LEFT JOIN memory_facts f ON f.passage = p.id
LEFT JOIN feedback r ON r.node = p.node AND r.message = p.message AND r.owner = :user
LEFT JOIN sessions s ON s.node = m.session
LEFT JOIN archives a ON a.session = m.session AND a.last_message = (
    SELECT min(last_message) FROM archives WHERE session = m.session AND last_message >= m.number
)
WHERE p.id IN (:ids) AND VISIBLE(p);

-- name: addresses
SELECT id, uri FROM nodes WHERE id IN (:ids) AND VISIBLE(nodes);
