-- A watch hangs on its target's node: it follows a move, ends with a removal, and is visible to whoever sees the node.
CREATE TABLE watches (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    account      TEXT NOT NULL,
    owner        TEXT NOT NULL,  -- who set it up
    node         INTEGER NOT NULL UNIQUE REFERENCES nodes ON DELETE CASCADE,
    kind         TEXT NOT NULL,  -- 'path', 'web' or 'git'
    source       TEXT NOT NULL,  -- never with credentials
    options      TEXT NOT NULL,  -- ingest.options.Options, as JSON
    every        REAL NOT NULL,
    paused       BOOLEAN NOT NULL DEFAULT FALSE,
    revision     TEXT NOT NULL,  -- what the last refresh left: a repository's commit, or a file's blob
    created_at   REAL NOT NULL,
    refreshed_at REAL NOT NULL,
    next_at      REAL NOT NULL,
    problem      TEXT
);
CREATE INDEX watches_in_order ON watches (next_at) WHERE NOT paused;

CREATE TABLE downloads (
    account  TEXT NOT NULL,
    owner    TEXT NOT NULL,
    request  TEXT NOT NULL,  -- SHA-256 of the URL that was asked for
    url      TEXT NOT NULL,
    name     TEXT NOT NULL,
    content  TEXT NOT NULL,
    etag     TEXT NOT NULL,
    modified TEXT NOT NULL,
    PRIMARY KEY (account, owner, request)
);
