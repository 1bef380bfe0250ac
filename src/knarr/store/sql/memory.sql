-- name: setting
SELECT value FROM memory_settings WHERE account = :account AND owner = :user AND name = :name;

-- name: set_setting
INSERT INTO memory_settings (account, owner, name, value) VALUES (:account, :user, :name, :value)
ON CONFLICT (account, owner, name) DO UPDATE SET value = excluded.value;

-- name: passages
SELECT id, text FROM passages WHERE node = :node ORDER BY first_line;

-- name: set_said
UPDATE passages SET at = :said WHERE id IN (:passages);

-- name: drop_facts
DELETE FROM memory_facts WHERE node = :node;

-- name: add_fact
INSERT INTO memory_facts (passage, account, owner, peer, node, type, key, speaker, said, utc_offset)
VALUES (:passage, :account, :owner, :peer, :node, :type, :key, :speaker, :said, :utc_offset) ON CONFLICT DO NOTHING;

-- name: add_name
INSERT INTO memory_names (passage, name, account, owner, peer) VALUES (:passage, :name, :account, :owner, :peer)
ON CONFLICT DO NOTHING;

-- name: add_evidence
-- A message from after the fact belongs to another session, which has taken the name of a removed one.
INSERT INTO memory_evidence (passage, session, message, account, owner, superseded)
SELECT :passage, m.session, m.number, :account, :owner, :superseded
FROM nodes n JOIN messages m ON m.session = n.id AND m.number = :message
WHERE VISIBLE(n) AND n.uri = :session AND m.at <= :said
ON CONFLICT DO NOTHING;

-- name: named
SELECT n.uri, f.key FROM memory_names a JOIN memory_facts f ON f.passage = a.passage JOIN nodes n ON n.id = f.node
WHERE a.account = :account AND a.owner = :user AND a.peer = :peer AND a.name = :name
ORDER BY a.passage DESC LIMIT :limit;

-- name: latest
SELECT n.uri, f.key, p.text FROM memory_facts f JOIN nodes n ON n.id = f.node JOIN passages p ON p.id = f.passage
WHERE f.account = :account AND f.owner = :user AND f.peer = :peer AND f.said <= :said
ORDER BY f.said DESC, f.passage DESC LIMIT :limit;

-- name: facts
SELECT passage, type, key, peer FROM memory_facts WHERE passage IN (:passages) AND VISIBLE(memory_facts);

-- name: evidence
-- With whether the message has the fact's very words.
SELECT e.passage, e.session, e.message, replace(m.text, ltrim(p.text, '- '), '') <> m.text
FROM memory_evidence e
JOIN passages p ON p.id = e.passage JOIN messages m ON m.session = e.session AND m.number = e.message
WHERE e.passage IN (:passages) AND VISIBLE(e) AND NOT e.superseded;

-- name: superseded_in_session
SELECT e.passage, m.text FROM nodes n
JOIN memory_evidence e ON e.session = n.id JOIN messages m ON m.session = e.session AND m.number = e.message
WHERE VISIBLE(n) AND n.uri = :session AND e.superseded;

-- name: rules_of_session
-- As they stand now, even if they were changed elsewhere since.
SELECT e.passage FROM memory_evidence e JOIN memory_facts f ON f.passage = e.passage
WHERE e.session = :session AND VISIBLE(f) AND f.type = 'preferences'
GROUP BY e.passage ORDER BY max(e.message) DESC LIMIT :limit;

-- name: is_forgotten
SELECT 1 FROM forgotten_messages WHERE account = :account AND owner = :user AND digest = :digest;

-- name: forget
INSERT INTO forgotten_messages (account, owner, digest) VALUES (:account, :user, :digest) ON CONFLICT DO NOTHING;

-- name: revisions
-- Each revision at an address, newest first, with the content that its node had before.
SELECT r.change, c.action, r.content, r.removed,
       (SELECT b.content FROM revisions b WHERE b.node = r.node AND b.change < r.change ORDER BY b.change DESC LIMIT 1)
FROM revisions r JOIN changes c ON c.id = r.change
WHERE VISIBLE(r) AND r.uri = :uri AND r.content IS NOT NULL ORDER BY r.change DESC, r.removed;

-- name: add_feedback
INSERT INTO feedback (node, message, owner, account, used, helpful, irrelevant)
VALUES (:node, :message, :user, :account, :used, :helpful, :irrelevant)
ON CONFLICT (node, message, owner) DO UPDATE
SET used = feedback.used + excluded.used, helpful = feedback.helpful + excluded.helpful,
    irrelevant = feedback.irrelevant + excluded.irrelevant;

-- name: feedback_totals
SELECT sum(irrelevant), sum(used + helpful + irrelevant) FROM feedback WHERE account = :account AND owner = :user;
