-- name: queue
-- Asking again for a pending job changes nothing, for a running one makes it run again, and revives a failed one.
INSERT INTO jobs (account, owner, kind, node, part, priority, cost, change)
VALUES (:account, :owner, :kind, :node, :part, :priority, :cost, :change)
ON CONFLICT (node, kind, part) DO UPDATE
SET again = CASE WHEN jobs.again < excluded.change THEN jobs.again WHEN jobs.state = 'running' THEN excluded.change END,
    state = CASE WHEN jobs.state = 'failed' THEN 'pending' ELSE jobs.state END,
    change = CASE WHEN jobs.state = 'failed' OR excluded.change < jobs.change THEN excluded.change ELSE jobs.change END,
    priority = excluded.priority, cost = jobs.cost + excluded.cost, attempts = 0, crashes = 0, due_at = 0,
    reported = FALSE;

-- name: due
-- A session's archives take turns, in whichever process. One that has failed or is held loses its turn.
SELECT id, account, owner, kind, node, part, priority, cost, change, attempts, crashes FROM jobs
WHERE state = 'pending' AND kind IN (:kinds) AND due_at <= :now AND change <= coalesce(:up_to, change)
  AND (kind <> 'consolidate' OR NOT EXISTS (
    SELECT 1 FROM archives mine CROSS JOIN archives earlier CROSS JOIN jobs other
    WHERE mine.node = jobs.node AND earlier.session = mine.session AND earlier.number < mine.number AND NOT earlier.done
      AND other.node = earlier.node AND other.kind = 'consolidate' AND other.state <> 'failed' AND NOT other.held))
ORDER BY priority, id LIMIT :limit;

-- name: claim
UPDATE jobs SET state = 'running', worker = :worker, held = FALSE WHERE id IN (:ids);

-- name: finish
DELETE FROM jobs WHERE id IN (:ids) AND again IS NULL;

-- name: release
UPDATE jobs SET state = 'pending', worker = NULL, change = coalesce(again, change), again = NULL WHERE id IN (:ids);

-- name: fail
-- A job that was asked for again while it ran has new input, which deserves its own attempts.
UPDATE jobs
SET state = CASE WHEN again IS NULL THEN :state ELSE 'pending' END, worker = NULL, again = NULL,
    attempts = attempts + :attempts, due_at = :due_at, error = :error
WHERE id = :id;

-- name: hold
UPDATE jobs SET held = TRUE, due_at = :until, error = :error WHERE state = 'pending' AND account = :account AND kind = :kind;

-- name: release_held
UPDATE jobs SET held = FALSE, due_at = 0 WHERE state = 'pending' AND held;

-- name: left_for_models
SELECT count(*), count(*) FILTER (WHERE held AND due_at > :now) FROM jobs
WHERE state IN ('pending', 'running') AND VISIBLE(jobs) AND kind IN (:kinds);

-- name: workers
SELECT DISTINCT worker FROM jobs WHERE state = 'running';

-- name: reclaim
UPDATE jobs
SET state = CASE WHEN crashes + 1 < :most THEN 'pending' ELSE 'failed' END, worker = NULL, again = NULL,
    crashes = crashes + 1, due_at = :now, error = 'its process ended while it ran'
WHERE state = 'running' AND worker = :worker;

-- name: unfinished
SELECT count(*), coalesce(sum(cost), 0) FROM jobs
WHERE state IN ('pending', 'running') AND VISIBLE(jobs) AND kind IN (:kinds) AND change <= :change
  AND NOT (held AND due_at > :now);

-- name: any_unfinished
SELECT 1 FROM jobs
WHERE state IN ('pending', 'running') AND VISIBLE(jobs) AND kind IN (:kinds) AND change <= :change
  AND NOT (held AND due_at > :now) LIMIT 1;

-- name: list
SELECT j.id, j.kind, n.uri, j.state, j.attempts, j.error FROM jobs j JOIN nodes n ON n.id = j.node
WHERE j.state IN (:states) AND VISIBLE(j) ORDER BY j.id;

-- name: unreported
SELECT j.id, j.kind, n.uri, j.state, j.attempts, j.error FROM jobs j JOIN nodes n ON n.id = j.node
WHERE j.state = 'failed' AND VISIBLE(j) AND j.change <= :change AND (NOT j.reported OR j.due_at >= :since)
ORDER BY j.id;

-- name: mark_reported
UPDATE jobs SET reported = TRUE WHERE id IN (:ids);

-- name: retry
UPDATE jobs SET state = 'pending', attempts = 0, crashes = 0, due_at = 0, reported = FALSE
WHERE state = 'failed' AND VISIBLE(jobs) AND id = coalesce(:id, id)
RETURNING id;

-- name: revive
UPDATE jobs SET state = 'pending', attempts = 0, crashes = 0, due_at = 0, reported = FALSE, change = :change
WHERE node = :node AND kind = :kind AND +state = 'failed';

-- name: kinds_on_node
SELECT DISTINCT kind FROM jobs WHERE node = :node;

-- name: kinds_below
SELECT DISTINCT j.kind FROM jobs j CROSS JOIN nodes n
WHERE n.id = j.node AND VISIBLE(j) AND n.uri > :prefix AND n.uri < :beyond;

-- name: count_by_state
SELECT state, count(*) FROM jobs WHERE VISIBLE(jobs) GROUP BY state;

-- name: count_nodes_by_kind
SELECT kind, count(DISTINCT node) FROM jobs WHERE VISIBLE(jobs) GROUP BY kind;
