-- Rows carry their account and their owner: a user, or '' for what the account shares. Blobs and vectors are
-- addressed by their content, so they belong to the account and are reached only through rows that have an owner.
-- Times are seconds since 1970. Ids are never used twice, which the log and the history rely on.

CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE blobs (
    account TEXT NOT NULL,
    hash    TEXT NOT NULL,  -- SHA-256 of the bytes
    data    BLOB NOT NULL,  -- Zstandard
    PRIMARY KEY (account, hash)
);

-- The columns are in the order of nodes.Node.
CREATE TABLE nodes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    account    TEXT NOT NULL,
    owner      TEXT NOT NULL,
    parent     INTEGER NOT NULL,
    uri        TEXT NOT NULL,
    depth      INTEGER NOT NULL,
    form       TEXT NOT NULL,  -- 'directory', 'transcript' (a view of messages), or what parsing found
    version    INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    content    TEXT,           -- the blob that `download` gives
    text       TEXT,           -- the blob that `read` gives, often the same one
    abstract   TEXT NOT NULL,
    source     INTEGER,        -- set while the node is as its source left it
    stamp      TEXT,           -- lets a sync skip an untouched file without reading it
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL
);
CREATE UNIQUE INDEX nodes_by_uri ON nodes (account, uri);
CREATE INDEX nodes_by_parent ON nodes (parent);
CREATE INDEX directories_by_uri ON nodes (account, uri, owner) WHERE form = 'directory';

CREATE TABLE overviews (
    node    INTEGER PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    text    TEXT NOT NULL
);

CREATE TABLE sources (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    account  TEXT NOT NULL,
    owner    TEXT NOT NULL,
    node     INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    location TEXT NOT NULL,
    UNIQUE (node, location)
);

-- The change log: one row for each transaction that changed content.
CREATE TABLE changes (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    uri     TEXT NOT NULL,
    at      REAL NOT NULL
);
CREATE INDEX changes_by_account ON changes (account, id);

-- History: each node as a change left it. The tree at any point of the log follows from these.
CREATE TABLE revisions (
    node    INTEGER NOT NULL,
    change  INTEGER NOT NULL,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    uri     TEXT NOT NULL,
    form    TEXT NOT NULL,
    version INTEGER NOT NULL,
    size    INTEGER NOT NULL,
    content TEXT,
    text    TEXT,
    removed BOOLEAN NOT NULL,
    PRIMARY KEY (node, change)
) WITHOUT ROWID;
CREATE INDEX revisions_by_uri ON revisions (account, uri, version);

-- What search works on. Only the line numbers ever change, so an index need only add and drop passages.
CREATE TABLE passages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    account    TEXT NOT NULL,
    owner      TEXT NOT NULL,
    peer       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    form       TEXT NOT NULL,
    folder     INTEGER NOT NULL,
    node       INTEGER NOT NULL REFERENCES nodes,
    message    INTEGER NOT NULL,  -- its number in the session, or 0 in a file
    at         REAL NOT NULL,
    digest     INTEGER NOT NULL,  -- of the text that is embedded, or 0 when there is none
    first_line INTEGER NOT NULL,
    last_line  INTEGER NOT NULL,
    title      TEXT NOT NULL,
    heading    TEXT NOT NULL,
    defines    TEXT NOT NULL,
    text       TEXT NOT NULL
);
CREATE INDEX passages_by_node ON passages (node, id);

-- The part of the change log that tells an index what to forget.
CREATE TABLE dropped_passages (
    account TEXT NOT NULL,
    change  INTEGER NOT NULL,
    passage INTEGER NOT NULL,
    owner   TEXT NOT NULL,
    PRIMARY KEY (account, change, passage)
) WITHOUT ROWID;

CREATE TABLE vectors (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL,
    model   INTEGER NOT NULL,  -- a digest of its name
    digest  INTEGER NOT NULL,
    vector  BLOB NOT NULL,     -- int8
    UNIQUE (account, model, digest)
);
CREATE INDEX vectors_by_arrival ON vectors (account, model, id);

-- A session's rows outlive its directory, as a file's blobs do: they are its history.
CREATE TABLE sessions (
    node     INTEGER PRIMARY KEY,
    account  TEXT NOT NULL,
    owner    TEXT NOT NULL,
    peer     TEXT NOT NULL,
    messages INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    archives INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE messages (
    account    TEXT NOT NULL,
    owner      TEXT NOT NULL,
    session    INTEGER NOT NULL REFERENCES sessions,
    number     INTEGER NOT NULL,
    id         TEXT NOT NULL,
    role       TEXT NOT NULL,
    speaker    TEXT,
    at         REAL NOT NULL,
    utc_offset INTEGER NOT NULL,
    text       TEXT NOT NULL,
    UNIQUE (session, number),
    UNIQUE (session, id)
);

CREATE TABLE archives (
    node          INTEGER PRIMARY KEY,
    account       TEXT NOT NULL,
    owner         TEXT NOT NULL,
    session       INTEGER NOT NULL REFERENCES sessions,
    number        INTEGER NOT NULL,
    first_message INTEGER NOT NULL,
    last_message  INTEGER NOT NULL,
    task          TEXT NOT NULL,
    consolidated  BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (session, last_message)
);
CREATE INDEX consolidated_archives ON archives (session, number) WHERE consolidated;

-- What `context` gave a session on each turn, when it was asked not to repeat itself.
CREATE TABLE recalls (
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    session INTEGER NOT NULL REFERENCES sessions,
    turn    INTEGER NOT NULL,
    passage INTEGER NOT NULL,  -- 0 marks the turn itself, which may have recalled nothing
    uri     TEXT NOT NULL,
    PRIMARY KEY (session, turn, passage)
) WITHOUT ROWID;

-- A job is deleted when it is done. One row for each (node, kind, part) is what coalesces repeated requests.
CREATE TABLE jobs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    account  TEXT NOT NULL,
    owner    TEXT NOT NULL,
    kind     TEXT NOT NULL,
    node     INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    part     INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    cost     INTEGER NOT NULL,
    change   INTEGER NOT NULL,  -- the earliest change that is waiting for it
    again    INTEGER,           -- a change that asked for it while it ran
    state    TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'running', 'failed')),
    worker   TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    crashes  INTEGER NOT NULL DEFAULT 0,
    due_at   REAL NOT NULL DEFAULT 0,  -- when to try it again, or when it failed for good
    error    TEXT,
    reported BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (node, kind, part),
    CHECK ((state = 'running') = (worker IS NOT NULL))
);
-- By kind too, so that looking for one kind never walks through a long queue of another.
CREATE INDEX jobs_in_order ON jobs (state, kind, priority, id);
