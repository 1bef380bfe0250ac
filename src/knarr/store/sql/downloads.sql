-- name: find
-- Only while its content is in the store, since "not modified" is of no use without it.
SELECT d.url, d.name, d.content, d.etag, d.modified FROM downloads d
WHERE d.account = :account AND d.owner = :user AND d.request = :request
  AND EXISTS (SELECT 1 FROM blobs b WHERE b.account = :account AND b.hash = d.content);

-- name: record
INSERT INTO downloads (account, owner, request, url, name, content, etag, modified)
VALUES (:account, :user, :request, :url, :name, :content, :etag, :modified)
ON CONFLICT (account, owner, request) DO UPDATE
SET url = excluded.url, name = excluded.name, content = excluded.content, etag = excluded.etag,
    modified = excluded.modified;
