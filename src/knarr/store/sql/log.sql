-- name: append
INSERT INTO changes (account, owner, actor, action, uri, at) VALUES (:account, :owner, :user, :action, :uri, :now)
RETURNING id;

-- name: head
SELECT id, at FROM changes WHERE account = :account ORDER BY id DESC LIMIT 1;

-- name: time_of
SELECT at FROM changes WHERE account = :account AND id = :change;

-- name: fact
SELECT value FROM facts WHERE name = :name;

-- name: set_fact
INSERT INTO facts (name, value) VALUES (:name, :value) ON CONFLICT (name) DO UPDATE SET value = excluded.value;
