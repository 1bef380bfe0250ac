-- name: insert
INSERT INTO passages (account, owner, peer, kind, form, folder, node, message, at, digest, first_line, last_line,
                      title, heading, defines, text)
VALUES (:account, :owner, :peer, :kind, :form, :folder, :node, :message, :at, :digest, :first_line, :last_line,
        :title, :heading, :defines, :text);

-- name: newest
SELECT coalesce(max(id), 0) FROM passages WHERE node = :node;

-- name: of_node
SELECT id, owner, peer, kind, form, folder, title, text, heading, defines, first_line, last_line
FROM passages WHERE node = :node ORDER BY id;

-- name: set_lines
UPDATE passages SET first_line = :first_line, last_line = :last_line WHERE id = :id;

-- name: ids_of_nodes
SELECT id FROM passages WHERE node IN (:nodes);

-- name: log_drop
INSERT INTO dropped_passages (account, change, passage, owner)
SELECT account, :change, id, owner FROM passages WHERE id IN (:ids);

-- name: delete
DELETE FROM passages WHERE id IN (:ids);

-- name: queue_embedding
-- One job for each run of :per_job ids, so that a long file spreads over the workers and a burst of messages shares one.
SELECT id / :per_job, sum(length(text)) FROM passages WHERE node = :node AND id > :after AND digest <> 0
GROUP BY id / :per_job;

-- name: forget_emptied_jobs
DELETE FROM jobs
WHERE node = :node AND kind = 'embed' AND NOT EXISTS (
    SELECT 1 FROM passages p WHERE p.node = :node AND p.id BETWEEN jobs.part * :per_job AND (jobs.part + 1) * :per_job - 1
);

-- name: without_vector
SELECT p.digest, p.heading, p.text FROM passages p
WHERE p.node = :node AND p.id BETWEEN :first AND :last AND p.digest <> 0
  AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.account = p.account AND v.model = :model AND v.digest = p.digest);

-- name: nodes_of_every_account
SELECT DISTINCT account, owner, node, kind FROM passages;

-- name: count
SELECT count(*) FROM passages WHERE VISIBLE(passages);

-- name: vector_size
SELECT length(vector) FROM vectors WHERE account = :account AND model = :model LIMIT 1;

-- name: put_vector
INSERT INTO vectors (account, model, digest, vector) VALUES (:account, :model, :digest, :vector) ON CONFLICT DO NOTHING;

-- name: in_lines
-- A session's lines are its messages.
SELECT id FROM passages
WHERE node = :node AND CASE WHEN message > 0 THEN message BETWEEN :first AND :last
                            ELSE first_line <= :last AND last_line >= :first END;
