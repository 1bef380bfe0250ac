-- name: recent
SELECT passage FROM recalls
WHERE session = :session AND turn > (SELECT max(turn) FROM recalls WHERE session = :session) - :turns;

-- name: next_turn
SELECT coalesce(max(turn), 0) + 1 FROM recalls WHERE session = :session;

-- name: record
INSERT INTO recalls (account, owner, session, turn, passage, uri) VALUES (:account, :user, :session, :turn, :passage, :uri);

-- name: latest_session
-- Of those given or, with none, of all that are in the peer's scope. One that ran in the period goes first.
SELECT s.node FROM sessions s
JOIN nodes n ON n.id = s.node
JOIN messages m ON m.session = s.node AND m.number = s.messages
WHERE VISIBLE(s) AND (:any OR s.node IN (:among)) AND (:peer = '' OR s.peer IN ('', :peer))
  AND (s.node <> :asking OR s.archives > 0)
ORDER BY (:until > 0 AND EXISTS (SELECT 1 FROM messages WHERE session = s.node AND at >= :since AND at < :until)) DESC,
  m.at DESC, s.node DESC LIMIT 1;

-- name: working_memory
SELECT p.id FROM nodes n JOIN passages p ON p.node = n.id
WHERE VISIBLE(n) AND n.uri > :prefix AND n.uri < :beyond AND n.form = 'record';

-- name: last_passages
SELECT id, message FROM passages WHERE node = :session ORDER BY id DESC LIMIT :limit;

-- name: child_directories
SELECT id, uri, abstract FROM nodes WHERE parent = :id AND VISIBLE(nodes) AND form = 'directory' ORDER BY uri;
