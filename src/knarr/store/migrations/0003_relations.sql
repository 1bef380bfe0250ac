-- Links that someone made. One is visible to those who can see both of its ends. `owner` is the source's.
CREATE TABLE links (
    source  INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    target  INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);

-- The links and imports in a file's text. One without a target waits for its file to arrive.
CREATE TABLE mentions (
    source  INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    style   TEXT NOT NULL,
    path    TEXT NOT NULL,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    caption TEXT NOT NULL,  -- what the text says of an image
    wanted  TEXT NOT NULL,  -- the key by which an arriving file finds this row
    target  INTEGER REFERENCES nodes ON DELETE SET NULL,
    PRIMARY KEY (source, style, path)
) WITHOUT ROWID;
CREATE INDEX mentions_by_key ON mentions (account, wanted);
CREATE INDEX mentions_by_target ON mentions (target, source) WHERE target IS NOT NULL;

CREATE TABLE tags (
    node    INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    key     TEXT NOT NULL,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (node, key)
) WITHOUT ROWID;
CREATE INDEX tags_by_key ON tags (account, key);

-- Where a skill came from. `owner` is who added it, even to the shared skills, since a path is their own affair.
CREATE TABLE skill_origins (
    node     INTEGER PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    account  TEXT NOT NULL,
    owner    TEXT NOT NULL,
    location TEXT NOT NULL,
    ref      TEXT
);
