-- name: list
-- The columns are in the order of watches.Row.
SELECT w.id, w.owner, w.node, n.uri, w.kind, w.source, w.options, w.every, w.paused, w.revision, w.created_at,
       w.refreshed_at, w.next_at, w.problem
FROM watches w CROSS JOIN nodes n
WHERE n.id = w.node AND VISIBLE(n) AND w.node = coalesce(:node, w.node) ORDER BY n.uri;

-- name: save
INSERT INTO watches (account, owner, node, kind, source, options, every, revision, created_at, refreshed_at, next_at)
VALUES (:account, :user, :node, :kind, :source, :options, :every, :revision, :now, :now, :now + :every)
ON CONFLICT (node) DO UPDATE
SET owner = excluded.owner, kind = excluded.kind, source = excluded.source, options = excluded.options,
    every = excluded.every, revision = excluded.revision, refreshed_at = excluded.refreshed_at,
    next_at = excluded.next_at, problem = NULL, paused = FALSE;

-- name: set_paused
UPDATE watches SET paused = :paused, next_at = next_at - every + :every, every = :every WHERE id = :id;

-- name: succeeded
UPDATE watches SET revision = :revision, refreshed_at = :now, next_at = :now + every, problem = :problem WHERE id = :id;

-- name: failed
UPDATE watches SET next_at = :now + every, problem = :problem WHERE id = :id;

-- name: delete
DELETE FROM watches WHERE id = :id;

-- name: drop_job
DELETE FROM jobs WHERE node = :node AND kind = 'refresh' AND state <> 'running';

-- name: due
SELECT n.account, n.owner, n.id FROM watches w CROSS JOIN nodes n
WHERE n.id = w.node AND NOT w.paused AND w.next_at <= :now
  AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.node = w.node AND j.kind = 'refresh' AND j.state <> 'failed');

-- name: put_off
UPDATE watches SET next_at = :now + every WHERE node = :node;
