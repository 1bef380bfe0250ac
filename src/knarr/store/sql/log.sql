-- name: append
INSERT INTO changes (account, owner, actor, action, uri, at) VALUES (:account, :owner, :user, :action, :uri, :now)
RETURNING id;

-- name: head
SELECT id, at FROM changes WHERE account = :account ORDER BY id DESC LIMIT 1;

-- name: time_of
SELECT at FROM changes WHERE account = :account AND id = :change;

-- name: any_erasure
SELECT 1 FROM changes WHERE account = :account AND id > :after AND action = 'erase' LIMIT 1;

-- name: fact
SELECT value FROM facts WHERE name = :name;

-- name: set_fact
INSERT INTO facts (name, value) VALUES (:name, :value) ON CONFLICT (name) DO UPDATE SET value = excluded.value;

-- name: any_that_searches_must_see
-- The batches of a sync are acknowledged only by the entry that closes it. One that dropped passages counts at once.
SELECT 1 FROM changes WHERE account = :account AND id > :after AND action <> 'sync'
UNION ALL
SELECT 1 FROM dropped_passages WHERE account = :account AND change > :after
LIMIT 1;
