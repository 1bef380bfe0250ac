-- name: holder_of_key
SELECT account, owner, role FROM users WHERE key_hash = :key_hash;

-- name: put_user
INSERT INTO users (account, owner, role, key_hash) VALUES (:account, :name, :role, :key_hash)
ON CONFLICT (account, owner) DO UPDATE SET key_hash = excluded.key_hash;

-- name: add_account
INSERT INTO accounts (account, created_at) VALUES (:account, :now) ON CONFLICT DO NOTHING RETURNING account;

-- name: accounts
-- With those that have only been used without keys.
SELECT account, min(created_at), (SELECT count(*) FROM users u WHERE u.account = known.account)
FROM (SELECT account, created_at FROM accounts UNION ALL SELECT account, created_at FROM nodes WHERE parent = 0) AS known
GROUP BY account ORDER BY account;

-- name: account_exists
SELECT 1 FROM accounts WHERE account = :account UNION ALL SELECT 1 FROM nodes WHERE account = :account LIMIT 1;

-- name: users
SELECT owner, role FROM users WHERE account = :account ORDER BY owner;

-- name: role
SELECT role FROM users WHERE account = :account AND owner = :name;

-- name: user_exists
SELECT 1 FROM users WHERE account = :account AND owner = :name
UNION ALL SELECT 1 FROM nodes WHERE account = :account AND uri = 'viking://user/' || :name LIMIT 1;

-- name: set_role
UPDATE users SET role = :role WHERE account = :account AND owner = :name;

-- name: add_group
INSERT INTO user_groups (account, name) VALUES (:account, :name) ON CONFLICT DO NOTHING RETURNING name;

-- name: group_exists
SELECT 1 FROM user_groups WHERE account = :account AND name = :name;

-- name: remove_group
DELETE FROM user_groups WHERE account = :account AND name = :name;

-- name: groups
SELECT g.name, m.owner FROM user_groups g LEFT JOIN members m ON m.account = g.account AND m.user_group = g.name
WHERE g.account = :account ORDER BY g.name, m.owner;

-- name: add_member
INSERT INTO members (account, owner, user_group) VALUES (:account, :name, :user_group) ON CONFLICT DO NOTHING;

-- name: remove_member
DELETE FROM members WHERE account = :account AND owner = :name AND user_group = :user_group RETURNING owner;

-- name: stamp
SELECT stamp FROM access_stamps WHERE account = :account;

-- name: start_stamps
INSERT INTO access_stamps (account, stamp) VALUES (:account, :stamp) ON CONFLICT DO NOTHING;

-- name: change_stamp
UPDATE access_stamps SET stamp = :stamp WHERE account = :account;

-- name: folders_with_acls
-- Parents come before their children. The address is NULL once a folder has been removed.
SELECT a.node, n.uri, a.restricted FROM acls a LEFT JOIN nodes n ON n.id = a.node
WHERE a.account = :account ORDER BY n.depth;

-- name: own_grants
SELECT node, level FROM grants
WHERE account = :account AND (principal IN ('user:*', 'user:' || :user)
    OR principal IN (SELECT 'group:' || user_group FROM members WHERE account = :account AND owner = :user));

-- name: is_restricted
SELECT restricted FROM acls WHERE account = :account AND node = :node;

-- name: grants_on
SELECT principal, level FROM grants WHERE account = :account AND node = :node ORDER BY principal;

-- name: drop_acl
DELETE FROM acls WHERE account = :account AND node = :node;

-- name: add_acl
INSERT INTO acls (account, node, restricted) VALUES (:account, :node, :restricted);

-- name: add_grant
INSERT INTO grants (account, node, principal, level) VALUES (:account, :node, :principal, :level);

-- name: drop_grants_to
DELETE FROM grants WHERE account = :account AND principal = :principal;

-- name: blobs_of_user_alone
WITH used (owner, hash) AS (
    SELECT owner, content FROM revisions WHERE account = :account
    UNION SELECT owner, text FROM revisions WHERE account = :account
    UNION SELECT owner, content FROM downloads WHERE account = :account
)
SELECT hash FROM used WHERE owner = :name EXCEPT SELECT hash FROM used WHERE owner <> :name;

-- name: drop_blobs
DELETE FROM blobs WHERE account = :account AND hash IN (:hashes);

-- name: disown_shared_changes
-- A change aimed at a home can touch shared nodes too, whose history needs its entry.
UPDATE changes SET owner = '', uri = 'viking://'
WHERE account = :account AND owner = :name
  AND id IN (SELECT change FROM revisions WHERE account = :account AND owner <> :name);

-- name: drop_unused_vectors
DELETE FROM vectors WHERE account = :account AND digest NOT IN (SELECT digest FROM passages WHERE account = :account);

-- name: drop_unused_model_texts
-- One about a file is in use while its blob is stored, and one about a directory while its first line is an abstract.
DELETE FROM model_texts
WHERE account = :account
  AND substr(key, length(key) - 63) NOT IN (SELECT hash FROM blobs WHERE account = :account)
  AND substr(text, 1, instr(text, char(10)) - 1) NOT IN (
    SELECT abstract FROM nodes WHERE account = :account AND form = 'directory' AND abstract <> '');
