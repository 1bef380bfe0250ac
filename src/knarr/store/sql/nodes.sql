-- The addresses below a directory lie between :prefix and :beyond, so a subtree is one range of an index.

-- name: at
SELECT * FROM nodes WHERE VISIBLE(nodes) AND uri = :uri;

-- name: by_id
SELECT * FROM nodes WHERE VISIBLE(nodes) AND id = :id;

-- name: children
SELECT * FROM nodes WHERE parent = :id AND VISIBLE(nodes);

-- name: below
SELECT * FROM nodes WHERE VISIBLE(nodes) AND uri > :prefix AND uri < :beyond AND depth <= :deepest ORDER BY uri;

-- name: subtree_of_any_owner
SELECT * FROM nodes WHERE account = :account AND uri = :uri
UNION ALL SELECT * FROM nodes WHERE account = :account AND uri > :prefix AND uri < :beyond;

-- name: ids_below
SELECT id FROM nodes WHERE VISIBLE(nodes) AND uri > :prefix AND uri < :beyond;

-- name: directories_below
SELECT id FROM nodes WHERE VISIBLE(nodes) AND uri > :prefix AND uri < :beyond AND form = 'directory';

-- name: extent_below
SELECT max(depth), max(length(uri)) FROM nodes WHERE account = :account AND uri > :prefix AND uri < :beyond;

-- name: has_children
SELECT 1 FROM nodes WHERE parent = :id LIMIT 1;

-- name: insert
-- Versions go on from any earlier node at the address, so a stale `if_version` cannot match a new file.
INSERT INTO nodes (account, owner, parent, uri, depth, form, version, size, content, text, abstract, source, stamp,
                   created_at, updated_at)
VALUES (:account, :owner, :parent, :uri, :depth, :form,
        1 + (SELECT coalesce(max(version), 0) FROM revisions WHERE account = :account AND uri = :uri),
        :size, :content, :text, :abstract, :source, :stamp, :now, :now)
RETURNING *;

-- name: update
UPDATE nodes
SET form = :form, version = version + 1, size = :size, content = :content, text = :text, abstract = :abstract,
    source = :source, stamp = :stamp, updated_at = :now
WHERE account = :account AND id = :id
RETURNING *;

-- name: touch
UPDATE nodes SET size = :size, updated_at = :now WHERE account = :account AND id = :id;

-- name: set_source
UPDATE nodes SET source = :source, stamp = :stamp WHERE account = :account AND id = :id;

-- name: set_abstract
UPDATE nodes SET abstract = :abstract WHERE account = :account AND id = :id;

-- name: overview
SELECT text FROM overviews WHERE VISIBLE(overviews) AND node = :id;

-- name: set_overview
INSERT INTO overviews (node, account, owner, text, writer, children, sampled)
VALUES (:id, :account, :owner, :text, :writer, :children, :sampled)
ON CONFLICT (node) DO UPDATE
SET text = excluded.text, writer = excluded.writer, children = excluded.children, sampled = excluded.sampled;

-- name: move
UPDATE nodes
SET uri = :new || substr(uri, :old_length + 1), depth = depth + :deeper,
    parent = CASE WHEN id = :id THEN :parent ELSE parent END,
    version = 1 + (SELECT max(version) FROM (
        SELECT nodes.version AS version
        UNION ALL
        SELECT max(r.version) FROM revisions r
        WHERE r.account = :account AND r.uri = :new || substr(nodes.uri, :old_length + 1)
    ) AS versions)
WHERE id IN (:ids);

-- name: leave_source
-- What is moved away from its source's root becomes the user's own, which no sync removes.
UPDATE nodes SET source = NULL, stamp = NULL
WHERE id IN (:ids) AND source NOT IN (SELECT id FROM sources WHERE node IN (:ids));

-- name: hand_over_nodes
UPDATE nodes SET owner = :owner WHERE id IN (:ids);

-- name: hand_over_open_history
-- What enters a restricted folder takes its shared past with it. A past in a home or another such folder stays there.
UPDATE revisions SET owner = :owner WHERE node IN (:ids) AND owner = '';

-- name: hand_over_history_below
UPDATE revisions SET owner = :owner
WHERE account = :account AND owner = :old AND uri >= :uri AND uri < :beyond AND (uri = :uri OR uri > :prefix);

-- name: hand_over_history
UPDATE revisions SET owner = :owner WHERE account = :account AND owner = :old;

-- name: hand_over_links
UPDATE links SET owner = :owner WHERE source IN (:ids);

-- name: hand_over_mentions
UPDATE mentions SET owner = :owner WHERE source IN (:ids);

-- name: hand_over_tags
UPDATE tags SET owner = :owner WHERE node IN (:ids);

-- name: hand_over_overviews
UPDATE overviews SET owner = :owner WHERE node IN (:ids);

-- name: hand_over_sources
UPDATE sources SET owner = :owner WHERE node IN (:ids);

-- name: hand_over_vectors_only
UPDATE vectors_only SET owner = :owner WHERE node IN (:ids);

-- name: hand_over_jobs
-- A job that is running as the old owner may no longer see its node, so it has to run again.
UPDATE jobs SET owner = :owner, again = CASE WHEN state = 'running' THEN coalesce(again, change) END WHERE node IN (:ids);

-- name: delete
DELETE FROM nodes WHERE id IN (:ids);

-- name: source
INSERT INTO sources (account, owner, node, location) VALUES (:account, :owner, :id, :location)
ON CONFLICT (node, location) DO UPDATE SET owner = excluded.owner
RETURNING id;

-- name: record
INSERT INTO revisions (node, change, account, owner, uri, form, version, size, content, text, removed)
SELECT id, :change, account, owner, uri, form, version, size, content, text, :removed FROM nodes WHERE id IN (:ids)
ON CONFLICT (node, change) DO UPDATE
SET owner = excluded.owner, uri = excluded.uri, form = excluded.form, version = excluded.version,
    size = excluded.size, content = excluded.content, text = excluded.text, removed = excluded.removed;

-- name: history
-- Of every node that has had the address, under whatever name it went by before or since.
SELECT r.uri, r.version, c.action, c.actor, c.at, r.size, r.removed
FROM (SELECT DISTINCT node FROM revisions WHERE account = :account AND uri = :uri) AS held
CROSS JOIN revisions r JOIN changes c ON c.id = r.change
WHERE r.node = held.node AND VISIBLE(r)
ORDER BY r.change DESC, r.removed;

-- name: text_at_version
SELECT r.text
FROM (SELECT DISTINCT node FROM revisions WHERE account = :account AND uri = :uri) AS held CROSS JOIN revisions r
WHERE r.node = held.node AND VISIBLE(r) AND r.version = :version
ORDER BY r.uri = :uri DESC LIMIT 1;

-- name: counts
SELECT count(*) FILTER (WHERE form NOT IN ('directory', 'transcript', 'record')), count(*) FILTER (WHERE form = 'directory')
FROM nodes WHERE VISIBLE(nodes);
