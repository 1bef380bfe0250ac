ALTER TABLE messages ADD COLUMN parts TEXT;  -- JSON, or NULL for plain text

ALTER TABLE sessions ADD COLUMN policy TEXT;       -- JSON, or NULL to follow the store's
ALTER TABLE sessions ADD COLUMN auto_commit TEXT;  -- JSON, or NULL to follow the settings
ALTER TABLE sessions ADD COLUMN idle_seconds REAL; -- from auto_commit, where a query can see it; 0 is never
ALTER TABLE sessions ADD COLUMN pending_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN stored_at REAL NOT NULL DEFAULT 0;  -- when the last message arrived
CREATE INDEX sessions_with_pending ON sessions (stored_at) WHERE messages > archived;

-- `consolidated` says that an archive has a working memory, which may be a draft. These are the steps that are over.
ALTER TABLE archives ADD COLUMN summarised BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE archives ADD COLUMN extracted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE archives ADD COLUMN done BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE archives SET summarised = consolidated, extracted = consolidated, done = consolidated;
CREATE UNIQUE INDEX archives_by_task ON archives (task);
CREATE INDEX unfinished_archives ON archives (session, number) WHERE NOT done;
