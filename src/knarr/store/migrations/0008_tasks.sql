-- What a server has answered with a task id. How a task stands follows from the jobs, so a row never changes.
CREATE TABLE tasks (
    id         TEXT PRIMARY KEY,
    account    TEXT NOT NULL,
    owner      TEXT NOT NULL,     -- who asked, also where the content is shared
    type       TEXT NOT NULL,
    uri        TEXT NOT NULL,
    change     INTEGER NOT NULL,  -- the head of the log when the content was stored
    result     TEXT NOT NULL,     -- JSON
    created_at REAL NOT NULL
);
CREATE INDEX tasks_by_owner ON tasks (account, owner, created_at);
