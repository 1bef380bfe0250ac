-- name: get
SELECT node, peer, messages, archived, archives, pending_tokens, policy, auto_commit FROM sessions
WHERE node = :node AND VISIBLE(sessions);

-- name: insert
INSERT INTO sessions (node, account, owner, peer) VALUES (:node, :account, :user, :peer);

-- name: set_peer
UPDATE sessions SET peer = :peer WHERE node = :node;

-- name: counts
SELECT count(*), coalesce(sum(s.messages), 0) FROM sessions s JOIN nodes n ON n.id = s.node WHERE VISIBLE(s);

-- name: message_by_id
SELECT id, role, text, at, utc_offset, speaker, number, parts FROM messages WHERE session = :session AND id = :id;

-- name: messages
SELECT id, role, text, at, utc_offset, speaker, number, parts FROM messages
WHERE session = :session AND number BETWEEN :first AND :last AND VISIBLE(messages) ORDER BY number;

-- name: insert_message
INSERT INTO messages (account, owner, session, number, id, role, speaker, at, utc_offset, text, parts)
VALUES (:account, :user, :session, :number, :id, :role, :speaker, :at, :utc_offset, :text, :parts);

-- name: set_message_count
UPDATE sessions SET messages = :number, pending_tokens = pending_tokens + :tokens, stored_at = :now WHERE node = :session;

-- name: insert_archive
INSERT INTO archives (node, account, owner, session, number, first_message, last_message, task)
VALUES (:node, :account, :user, :session, :number, :first_message, :last_message, :task);

-- name: set_archived
UPDATE sessions SET archived = :last_message, archives = :number, pending_tokens = :tokens_left WHERE node = :session;

-- name: set_consolidated
UPDATE archives SET consolidated = TRUE, summarised = :summarised WHERE node = :node;

-- name: latest_consolidated
SELECT node, session, number, first_message, last_message, task, consolidated, summarised, extracted, done FROM archives
WHERE session = :session AND consolidated AND number < :before AND VISIBLE(archives) ORDER BY number DESC LIMIT 1;

-- name: archive
SELECT node, session, number, first_message, last_message, task, consolidated, summarised, extracted, done FROM archives
WHERE node = :node AND VISIBLE(archives);

-- name: set_policy
UPDATE sessions SET policy = :policy WHERE node = :node;

-- name: set_auto_commit
UPDATE sessions SET auto_commit = :rule, idle_seconds = :idle_seconds WHERE node = :node;

-- name: set_extracted
UPDATE archives SET extracted = TRUE WHERE node = :node AND NOT extracted RETURNING node;

-- name: set_done
UPDATE archives SET done = TRUE WHERE node = :node;

-- name: idle
-- For upkeep, which spans accounts. The cross join starts from the few sessions with pending messages.
SELECT s.account, s.owner, s.node FROM sessions s CROSS JOIN nodes n
WHERE n.id = s.node AND s.messages > s.archived
  AND s.stored_at + nullif(coalesce(s.idle_seconds, :idle_seconds), 0) <= :now
ORDER BY s.stored_at;

-- name: is_idle
SELECT 1 FROM sessions s JOIN nodes n ON n.id = s.node
WHERE s.node = :node AND s.stored_at + nullif(coalesce(s.idle_seconds, :idle_seconds), 0) <= :now AND VISIBLE(s);

-- name: list
SELECT n.uri, s.peer, n.abstract, n.created_at, n.updated_at, s.messages, s.archived,
       coalesce((SELECT min(first_message) - 1 FROM archives WHERE session = s.node AND NOT done), s.archived),
       s.pending_tokens, s.archives
FROM sessions s JOIN nodes n ON n.id = s.node WHERE VISIBLE(s) AND s.node = coalesce(:node, s.node)
ORDER BY n.updated_at DESC, n.id DESC;

-- name: task
SELECT a.task, a.node, a.last_message - a.first_message + 1, a.done, j.id, j.state, j.error
FROM archives a JOIN nodes n ON n.id = a.node LEFT JOIN jobs j ON j.node = a.node AND j.kind = 'consolidate'
WHERE a.task = :task AND VISIBLE(a);

-- name: tasks
SELECT a.task, a.node, a.last_message - a.first_message + 1, a.done, j.id, j.state, j.error
FROM archives a LEFT JOIN jobs j ON j.node = a.node AND j.kind = 'consolidate'
WHERE a.session = :session AND VISIBLE(a) ORDER BY a.number;
