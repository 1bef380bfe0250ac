-- A user's policy, and their own types of memory, as JSON.
CREATE TABLE memory_settings (
    account TEXT NOT NULL,
    owner   TEXT NOT NULL,
    name    TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (account, owner, name)
);
