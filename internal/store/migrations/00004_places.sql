-- +goose Up

-- All three are '' for trust, and for a grant from before places were kept.
ALTER TABLE grants ADD COLUMN place TEXT NOT NULL DEFAULT '';
ALTER TABLE grants ADD COLUMN folder TEXT NOT NULL DEFAULT '';
-- A digest of the place and the scope, by which a call finds the few grants that may cover it.
ALTER TABLE grants ADD COLUMN lookup TEXT NOT NULL DEFAULT '';
DROP INDEX grants_by_tool;
CREATE INDEX grants_by_lookup ON grants (server_digest, principal, tool, lookup);

-- Digests of what each client has done lately, which outlive its sessions.
CREATE TABLE history (
    fact    BYTEA PRIMARY KEY,
    expires BIGINT NOT NULL
);
CREATE INDEX history_by_expiry ON history (expires);
