CREATE TABLE accounts (
    account    TEXT PRIMARY KEY,
    created_at REAL NOT NULL
);

-- The root key is the row with no account and no name.
CREATE TABLE users (
    account  TEXT NOT NULL,
    owner    TEXT NOT NULL,  -- the user's name
    role     TEXT NOT NULL CHECK (role IN ('root', 'admin', 'user')),
    key_hash TEXT NOT NULL UNIQUE,  -- SHA-256, which is enough for a key of 256 random bits
    PRIMARY KEY (account, owner)
);

CREATE TABLE user_groups (
    account TEXT NOT NULL,
    name    TEXT NOT NULL,
    PRIMARY KEY (account, name)
);

CREATE TABLE members (
    account    TEXT NOT NULL,
    owner      TEXT NOT NULL,
    user_group TEXT NOT NULL,
    PRIMARY KEY (account, owner, user_group),
    FOREIGN KEY (account, user_group) REFERENCES user_groups ON DELETE CASCADE
);

-- The rows at and below a restricted folder have the owner '/' || node, which cannot be a user's name.
-- A row here outlives its folder, because the folder's history still has that owner.
CREATE TABLE acls (
    account    TEXT NOT NULL,
    node       INTEGER NOT NULL,
    restricted BOOLEAN NOT NULL,
    PRIMARY KEY (account, node)
);

CREATE TABLE grants (
    account   TEXT NOT NULL,
    node      INTEGER NOT NULL,
    principal TEXT NOT NULL,  -- 'user:NAME', 'group:NAME', or 'user:*' for everyone
    level     TEXT NOT NULL CHECK (level IN ('read', 'write', 'manage')),
    PRIMARY KEY (account, node, principal),
    FOREIGN KEY (account, node) REFERENCES acls ON DELETE CASCADE
);

-- A new random stamp whenever someone's access may have changed. An account that never had a grant has no row.
CREATE TABLE access_stamps (
    account TEXT PRIMARY KEY,
    stamp   TEXT NOT NULL
);
