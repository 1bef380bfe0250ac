-- name: record
INSERT INTO tasks (id, account, owner, type, uri, change, result, created_at)
VALUES (:id, :account, :user, :type, :uri, :change, :result, :now);

-- name: expire
DELETE FROM tasks WHERE account = :account AND owner = :user AND created_at < :now - :seconds;

-- name: get
SELECT id, type, uri, change, created_at FROM tasks WHERE id = :id AND account = :account AND owner = :user;

-- name: result
SELECT result FROM tasks WHERE id = :id AND account = :account AND owner = :user;

-- name: latest
-- With the commits, whose tasks are their archives.
SELECT id, type, uri, change, created_at FROM tasks WHERE account = :account AND owner = :user
UNION ALL
SELECT a.task, 'session_commit', n.uri, 0, n.created_at FROM archives a JOIN nodes n ON n.id = a.node WHERE VISIBLE(a)
ORDER BY 5 DESC, 1 LIMIT :limit;

-- name: job_left
-- A failed one only if nothing else is left.
SELECT j.state, j.error FROM jobs j CROSS JOIN nodes n
WHERE n.id = j.node AND VISIBLE(j) AND j.change <= :change AND j.kind IN (:kinds)
  AND (n.uri = :uri OR (n.uri > :prefix AND n.uri < :beyond))
ORDER BY j.state = 'failed' LIMIT 1;
