-- name: link
INSERT INTO links (source, target, account, owner, reason) VALUES (:source, :target, :account, :owner, :reason)
ON CONFLICT (source, target) DO UPDATE SET reason = excluded.reason;

-- name: unlink
DELETE FROM links WHERE account = :account AND source = :source AND target = :target RETURNING target;

-- name: of_node
-- The style is empty for a link that someone made.
SELECT n.uri, r.direction, r.style, r.reason, n.abstract
FROM (
    SELECT target AS other, 'out' AS direction, '' AS style, reason FROM links WHERE source = :id
    UNION SELECT source, 'in', '', reason FROM links WHERE target = :id
    UNION SELECT target, 'out', style, '' FROM mentions WHERE source = :id
    UNION SELECT source, 'in', style, '' FROM mentions WHERE target = :id
) AS r CROSS JOIN nodes n
WHERE n.id = r.other AND VISIBLE(n)
ORDER BY r.direction DESC, n.uri, r.style;

-- name: links_from
SELECT l.source, l.target, l.reason FROM links l CROSS JOIN nodes n
WHERE l.source IN (:ids) AND n.id = l.target AND VISIBLE(n);

-- name: mentions_from
-- The columns, here and in the next two, are those of mentions.Mention.
SELECT m.source, n.uri, m.style, m.path, m.caption, m.target FROM mentions m CROSS JOIN nodes n
WHERE m.source IN (:ids) AND n.id = m.source AND VISIBLE(n);

-- name: mentions_wanting
-- Of every user, because a private note may be waiting for a shared file. The caller is told nothing of them.
SELECT m.source, n.uri, m.style, m.path, m.caption, m.target FROM mentions m CROSS JOIN nodes n
WHERE m.account = :account AND m.wanted IN (:keys) AND n.id = m.source;

-- name: mentions_wanting_between
SELECT m.source, n.uri, m.style, m.path, m.caption, m.target FROM mentions m CROSS JOIN nodes n
WHERE m.account = :account AND m.wanted >= :first AND m.wanted < :beyond AND n.id = m.source;

-- name: files_at
-- Those that :owner's files may refer to.
SELECT uri, id FROM nodes WHERE account = :account AND uri IN (:uris) AND owner IN ('', :owner) AND form <> 'directory';

-- name: put_mention
INSERT INTO mentions (source, style, path, account, owner, caption, wanted, target)
VALUES (:source, :style, :path, :account, :owner, :caption, :wanted, :target)
ON CONFLICT (source, style, path) DO UPDATE
SET owner = excluded.owner, caption = excluded.caption, wanted = excluded.wanted, target = excluded.target;

-- name: drop_mention
DELETE FROM mentions WHERE account = :account AND source = :source AND style = :style AND path = :path;

-- name: images_shown_by
SELECT DISTINCT target FROM mentions WHERE source IN (:ids) AND caption <> '' AND target IS NOT NULL;

-- name: captions
-- Only from files of the image's own owner, so that private words never describe a shared image.
SELECT caption FROM mentions WHERE target = :id AND owner = :owner AND caption <> '' ORDER BY source LIMIT :limit;

-- name: set_tag
INSERT INTO tags (node, key, account, owner, value) VALUES (:node, :key, :account, :owner, :value)
ON CONFLICT (node, key) DO UPDATE SET value = excluded.value;

-- name: drop_tags
DELETE FROM tags WHERE account = :account AND node = :node AND key IN (:keys);

-- name: tags_on
SELECT node, key, value FROM tags WHERE node IN (:ids) AND VISIBLE(tags);

-- name: tags_at
SELECT t.key, t.value FROM nodes n CROSS JOIN tags t
WHERE n.uri IN (:uris) AND VISIBLE(n) AND t.node = n.id ORDER BY n.depth;

-- name: tags_with_keys
SELECT t.key, t.value, n.id, n.parent, n.uri, n.form = 'directory' FROM tags t CROSS JOIN nodes n
WHERE t.key IN (:keys) AND VISIBLE(t) AND n.id = t.node;

-- name: directories_below
SELECT id, uri FROM nodes WHERE VISIBLE(nodes) AND uri > :prefix AND uri < :beyond AND form = 'directory';

-- name: files_in
SELECT id, uri FROM nodes WHERE parent IN (:ids) AND VISIBLE(nodes) AND form <> 'directory';

-- name: changed_between
-- With every session, since each message has a time of its own.
SELECT id FROM nodes WHERE VISIBLE(nodes) AND form <> 'directory' AND updated_at BETWEEN :since AND :until
UNION ALL SELECT node FROM sessions WHERE VISIBLE(sessions);

-- name: skill_origin
SELECT location, ref FROM skill_origins WHERE node = :node AND VISIBLE(skill_origins);

-- name: set_skill_origin
INSERT INTO skill_origins (node, account, owner, location, ref) VALUES (:node, :account, :user, :location, :ref)
ON CONFLICT (node) DO UPDATE SET owner = excluded.owner, location = excluded.location, ref = excluded.ref;
