-- name: setting
SELECT value FROM memory_settings WHERE account = :account AND owner = :user AND name = :name;

-- name: set_setting
INSERT INTO memory_settings (account, owner, name, value) VALUES (:account, :user, :name, :value)
ON CONFLICT (account, owner, name) DO UPDATE SET value = excluded.value;
