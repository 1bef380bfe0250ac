-- name: set_vectors_only
INSERT INTO vectors_only (node, account, owner) VALUES (:id, :account, :owner) ON CONFLICT DO NOTHING RETURNING node;

-- name: unset_vectors_only
DELETE FROM vectors_only WHERE VISIBLE(vectors_only) AND node = :id RETURNING node;

-- name: is_vectors_only
SELECT 1 FROM nodes n CROSS JOIN vectors_only v WHERE VISIBLE(n) AND n.uri IN (:uris) AND v.node = n.id LIMIT 1;

-- name: forget_overview
DELETE FROM overviews WHERE VISIBLE(overviews) AND node = :id;

-- name: provenance
SELECT writer, children, sampled FROM overviews WHERE VISIBLE(overviews) AND node = :id;

-- name: unreflected
-- The cost of a job to summarise counts the changes that asked for it.
SELECT coalesce(sum(j.cost), 0) FROM jobs j CROSS JOIN nodes n
WHERE j.kind = 'summarise' AND j.account = :account AND j.owner = :owner AND n.id = j.node
  AND (n.id = :id OR (n.uri > :prefix AND n.uri < :beyond));

-- name: reflect
UPDATE jobs SET cost = cost - :cost WHERE id = :id AND cost >= :cost;

-- name: is_unsettled
SELECT 1 FROM jobs j CROSS JOIN nodes n
WHERE j.state IN ('pending', 'running') AND j.kind = 'summarise' AND VISIBLE(j)
  AND n.id = j.node AND n.uri > :prefix AND n.uri < :beyond
LIMIT 1;

-- name: model_text
SELECT model, text FROM model_texts WHERE account = :account AND key = :key;

-- name: put_model_text
INSERT INTO model_texts (account, key, model, text) VALUES (:account, :key, :model, :text) ON CONFLICT DO NOTHING;

-- name: described_content
SELECT n.content FROM nodes n JOIN overviews o ON o.node = n.id WHERE VISIBLE(n) AND o.writer <> '';

-- name: characters
SELECT coalesce(sum(length(text)), 0) FROM passages WHERE node = :id;

-- name: spend
INSERT INTO spend (account, month, purpose, calls, input_tokens, output_tokens)
VALUES (:account, :month, :purpose, 1, :input_tokens, :output_tokens)
ON CONFLICT (account, month, purpose) DO UPDATE
SET calls = spend.calls + 1, input_tokens = spend.input_tokens + excluded.input_tokens,
    output_tokens = spend.output_tokens + excluded.output_tokens;

-- name: spent
SELECT month, purpose, calls, input_tokens, output_tokens FROM spend WHERE account = :account ORDER BY month, purpose;
