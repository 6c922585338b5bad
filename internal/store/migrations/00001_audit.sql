-- +goose Up

-- The hash chain. An entry is a call (kind > 0), the outcome of an earlier call
-- (kind 0), or a note that old entries were pruned (kind -1). It has no index,
-- as each would cost half as much again as the row.
CREATE TABLE audit (
    seq       BIGINT PRIMARY KEY,
    time      BIGINT NOT NULL,
    kind      BIGINT NOT NULL,
    details   BIGINT NOT NULL,
    duration  BIGINT NOT NULL,
    -- On an outcome: its name. On a note: the hash of the last entry pruned.
    arguments BYTEA,
    cut_from  BIGINT NOT NULL,
    -- On a call: 0 if written whole, -1 while it awaits its outcome, then that entry's seq.
    -- On an outcome: the call's seq. On a note: the last seq pruned.
    link      BIGINT NOT NULL,
    hash      BYTEA NOT NULL
);

-- Each combination of the fields that calls are filtered by.
CREATE TABLE audit_kinds (
    id        BIGINT PRIMARY KEY,
    digest    BYTEA UNIQUE,
    principal TEXT NOT NULL DEFAULT '',
    server    TEXT NOT NULL DEFAULT '',
    tool      TEXT NOT NULL DEFAULT '',
    class     TEXT NOT NULL DEFAULT '',
    level     TEXT NOT NULL DEFAULT '',
    decision  TEXT NOT NULL DEFAULT '',
    outcome   TEXT NOT NULL DEFAULT ''
);
CREATE INDEX audit_kinds_by_principal ON audit_kinds (principal);
INSERT INTO audit_kinds (id) VALUES (0), (-1);

-- The other fields that calls repeat. id is the seq of the first call to use the row.
CREATE TABLE audit_details (
    id       BIGINT PRIMARY KEY,
    session  TEXT NOT NULL DEFAULT '',
    rule     TEXT NOT NULL DEFAULT '',
    reason   TEXT NOT NULL DEFAULT '',
    approver TEXT NOT NULL DEFAULT '',
    facts    BYTEA
);
INSERT INTO audit_details (id) VALUES (0);

-- One row: the chain's last entry, the last one pruned, and how often unused
-- kinds and details have been removed, which empties the writers' caches.
CREATE TABLE audit_chain (
    seq         BIGINT NOT NULL,
    hash        BYTEA,
    pruned      BIGINT NOT NULL,
    pruned_hash BYTEA,
    sweeps      BIGINT NOT NULL
);
INSERT INTO audit_chain (seq, pruned, sweeps) VALUES (0, 0, 0);

-- Bit n of mask says that the call with seq = block * 63 + n is of this kind.
CREATE TABLE audit_blocks (
    kind  BIGINT NOT NULL,
    block BIGINT NOT NULL,
    mask  BIGINT, -- With NOT NULL, SQLite would journal each upsert.
    PRIMARY KEY (kind, block)
) /* WITHOUT ROWID */;

-- A batch that starts at seq was the first to reach time.
CREATE TABLE audit_starts (
    time BIGINT PRIMARY KEY,
    seq  BIGINT NOT NULL
);

-- A batch that ends at seq was the last to go back as far as time.
CREATE TABLE audit_ends (
    time BIGINT PRIMARY KEY,
    seq  BIGINT NOT NULL
);

-- Calls per minute and per hour. The principal '' stands for everyone.
CREATE TABLE audit_counts (
    width     BIGINT NOT NULL,
    principal TEXT NOT NULL,
    start     BIGINT NOT NULL,
    decision  TEXT NOT NULL,
    calls     BIGINT NOT NULL,
    PRIMARY KEY (width, principal, start, decision)
) /* WITHOUT ROWID */;

-- used is the sum of the key's rows in budget_charges.
CREATE TABLE budgets (
    name TEXT PRIMARY KEY,
    used BIGINT NOT NULL
);

CREATE TABLE budget_charges (
    name    TEXT NOT NULL,
    expires BIGINT NOT NULL,
    amount  BIGINT NOT NULL,
    PRIMARY KEY (name, expires)
) /* WITHOUT ROWID */;

CREATE TABLE saved_lists (
    server TEXT NOT NULL,
    kind   TEXT NOT NULL,
    list   BYTEA,
    PRIMARY KEY (server, kind)
);

CREATE TABLE secret_keys (
    name   TEXT PRIMARY KEY,
    secret BYTEA NOT NULL
);

CREATE TABLE claims (
    digest  BYTEA PRIMARY KEY,
    expires BIGINT NOT NULL
);
CREATE INDEX claims_by_expiry ON claims (expires);
