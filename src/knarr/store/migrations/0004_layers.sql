-- What a summary was made from, and by whom: a model's name, or '' for knarr's rules. A file has no counts.
ALTER TABLE overviews ADD COLUMN writer TEXT NOT NULL DEFAULT '';
ALTER TABLE overviews ADD COLUMN children INTEGER;
ALTER TABLE overviews ADD COLUMN sampled INTEGER;

-- A held job is pending, but nobody waits for it: the limit on spending has put it off until its `due_at`.
ALTER TABLE jobs ADD COLUMN held BOOLEAN NOT NULL DEFAULT FALSE;

-- The roots below which nothing is summarised.
CREATE TABLE vectors_only (
    node    INTEGER PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL
);

-- What models wrote. Like blobs and vectors, these are reached only by way of the content that they were made from.
CREATE TABLE model_texts (
    account TEXT NOT NULL,
    key     TEXT NOT NULL,  -- the task, and the hash of its input
    model   TEXT NOT NULL,
    text    TEXT NOT NULL,
    PRIMARY KEY (account, key)
);

CREATE TABLE spend (
    account       TEXT NOT NULL,
    month         TEXT NOT NULL,  -- YYYY-MM, in UTC
    purpose       TEXT NOT NULL,
    calls         INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (account, month, purpose)
);
