-- name: get
SELECT node, peer, messages, archived, archives FROM sessions WHERE node = :node AND VISIBLE(sessions);

-- name: insert
INSERT INTO sessions (node, account, owner, peer) VALUES (:node, :account, :user, :peer);

-- name: set_peer
UPDATE sessions SET peer = :peer WHERE node = :node;

-- name: counts
SELECT count(*), coalesce(sum(s.messages), 0) FROM sessions s JOIN nodes n ON n.id = s.node WHERE VISIBLE(s);

-- name: message_by_id
SELECT id, role, text, at, utc_offset, speaker, number FROM messages WHERE session = :session AND id = :id;

-- name: messages
SELECT id, role, text, at, utc_offset, speaker, number FROM messages
WHERE session = :session AND number BETWEEN :first AND :last AND VISIBLE(messages) ORDER BY number;

-- name: insert_message
INSERT INTO messages (account, owner, session, number, id, role, speaker, at, utc_offset, text)
VALUES (:account, :user, :session, :number, :id, :role, :speaker, :at, :utc_offset, :text);

-- name: set_message_count
UPDATE sessions SET messages = :number WHERE node = :session;

-- name: insert_archive
INSERT INTO archives (node, account, owner, session, number, first_message, last_message, task)
VALUES (:node, :account, :user, :session, :number, :first_message, :last_message, :task);

-- name: set_archived
UPDATE sessions SET archived = :last_message, archives = :number WHERE node = :session;

-- name: set_consolidated
UPDATE archives SET consolidated = TRUE WHERE node = :node;

-- name: latest_consolidated
SELECT node, session, number, first_message, last_message, task FROM archives
WHERE session = :session AND consolidated AND number < :before AND VISIBLE(archives) ORDER BY number DESC LIMIT 1;

-- name: archive
SELECT node, session, number, first_message, last_message, task FROM archives WHERE node = :node AND VISIBLE(archives);
