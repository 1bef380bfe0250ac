-- A user's policy, and their own types of memory, as JSON.
CREATE TABLE memory_settings (
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    name    TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (account, owner, name)
);

-- The next three tables derive from memories' front matter, and go when a statement's passage does.
CREATE TABLE memory_facts (
    passage    INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    account    TEXT NOT NULL,
    owner      TEXT NOT NULL,
    peer       TEXT NOT NULL,
    node       INTEGER NOT NULL,
    type       TEXT NOT NULL,
    key        TEXT NOT NULL,
    speaker    TEXT,
    said       REAL NOT NULL,
    utc_offset INTEGER NOT NULL
);
CREATE INDEX memory_facts_by_node ON memory_facts (node);
CREATE INDEX memory_facts_in_order ON memory_facts (account, owner, peer, said);

-- What a new statement can find a fact by: its key, its wording, and each item that it lists.
CREATE TABLE memory_names (
    passage INTEGER NOT NULL REFERENCES memory_facts ON DELETE CASCADE,
    name    TEXT NOT NULL,
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    peer    TEXT NOT NULL,
    PRIMARY KEY (passage, name)
) WITHOUT ROWID;
CREATE INDEX memory_names_by_name ON memory_names (account, owner, peer, name);

-- The messages that state a fact, and those that it has superseded.
CREATE TABLE memory_evidence (
    passage    INTEGER NOT NULL REFERENCES memory_facts ON DELETE CASCADE,
    session    INTEGER NOT NULL,
    message    INTEGER NOT NULL,
    account    TEXT NOT NULL,
    owner      TEXT NOT NULL,
    superseded BOOLEAN NOT NULL,
    PRIMARY KEY (passage, session, message)
) WITHOUT ROWID;
CREATE INDEX memory_evidence_by_message ON memory_evidence (session, message, superseded);

-- Messages that nothing is extracted from again, in whichever session they turn up.
CREATE TABLE forgotten_messages (
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    digest  INTEGER NOT NULL,  -- of its time and text
    PRIMARY KEY (account, owner, digest)
) WITHOUT ROWID;

CREATE TABLE feedback (
    node       INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    message    INTEGER NOT NULL,  -- 0 for a file
    owner      TEXT NOT NULL,     -- who gave it
    account    TEXT NOT NULL,
    used       INTEGER NOT NULL,
    helpful    INTEGER NOT NULL,
    irrelevant INTEGER NOT NULL,
    PRIMARY KEY (node, message, owner)
) WITHOUT ROWID;
