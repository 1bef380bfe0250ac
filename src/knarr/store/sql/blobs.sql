-- name: put
INSERT INTO blobs (account, hash, data) VALUES (:account, :hash, :data) ON CONFLICT DO NOTHING;

-- name: get
SELECT data FROM blobs WHERE account = :account AND hash = :hash;
