-- +goose Up

CREATE TABLE questions (
    id        TEXT PRIMARY KEY,
    -- Equal for identical calls; '' once no further call may join.
    subject   TEXT NOT NULL,
    principal TEXT NOT NULL,
    session   TEXT NOT NULL,
    -- The pins that a question about changed tools concerns, else ''.
    pins      TEXT NOT NULL,
    state     TEXT NOT NULL,
    waiters   BIGINT NOT NULL,
    created   BIGINT NOT NULL,
    expires   BIGINT NOT NULL,
    answer    BYTEA,
    body      BYTEA NOT NULL
);
CREATE INDEX questions_by_subject ON questions (subject);
CREATE INDEX questions_by_state ON questions (state, principal, expires);
CREATE INDEX questions_by_expiry ON questions (expires);

-- Kept answers. With the choice 'trust' a row covers a whole server.
CREATE TABLE grants (
    id            TEXT PRIMARY KEY,
    digest        TEXT NOT NULL UNIQUE,
    choice        TEXT NOT NULL,
    principal     TEXT NOT NULL,
    session       TEXT NOT NULL,
    server        TEXT NOT NULL,
    server_digest TEXT NOT NULL,
    tool          TEXT NOT NULL,
    own_name      TEXT NOT NULL,
    definition    TEXT NOT NULL,
    scope         BYTEA,
    given_by      TEXT NOT NULL,
    question      TEXT NOT NULL,
    created       BIGINT NOT NULL,
    expires       BIGINT NOT NULL
);
CREATE INDEX grants_by_tool ON grants (server_digest, principal, tool);
CREATE INDEX grants_by_session ON grants (session);

-- The small columns come first, so that reading them does not read the definitions.
CREATE TABLE pins (
    id      TEXT PRIMARY KEY,
    seen    TEXT NOT NULL,
    pending BYTEA,
    tools   BYTEA
);

-- One row, counting changes to trust and pins.
CREATE TABLE approval_revision (revision BIGINT NOT NULL);
INSERT INTO approval_revision (revision) VALUES (1);

CREATE TABLE drafts (
    id        TEXT PRIMARY KEY,
    -- Equal for identical calls; NULL once the draft is released or discarded.
    subject   TEXT UNIQUE,
    principal TEXT NOT NULL,
    state     TEXT NOT NULL,
    created   BIGINT NOT NULL,
    closed    BIGINT NOT NULL,
    closed_by TEXT NOT NULL,
    outcome   TEXT NOT NULL,
    body      BYTEA NOT NULL,
    params    BYTEA
);

CREATE TABLE factors (
    principal    TEXT NOT NULL,
    id           TEXT NOT NULL,
    created      BIGINT NOT NULL,
    last_step    BIGINT NOT NULL,
    failures     BIGINT NOT NULL,
    locked_until BIGINT NOT NULL,
    credential   BYTEA NOT NULL,
    PRIMARY KEY (principal, id)
);
