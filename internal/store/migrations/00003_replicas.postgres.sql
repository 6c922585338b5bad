-- +goose Up

-- Sessions whose requests may reach any replica. A caller has one live at most.
CREATE TABLE sessions (
    id      TEXT PRIMARY KEY,
    caller  BYTEA NOT NULL,
    expires BIGINT NOT NULL
);
CREATE INDEX sessions_by_caller ON sessions (caller);

-- Digests of what each session has done.
CREATE TABLE session_facts (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    fact    BYTEA NOT NULL,
    PRIMARY KEY (session, fact)
);

-- The calls that are running against a budget.
CREATE TABLE leases (
    name    TEXT NOT NULL,
    id      TEXT NOT NULL,
    began   BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    PRIMARY KEY (name, id)
);
