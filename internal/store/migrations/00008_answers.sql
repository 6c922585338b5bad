-- +goose Up

-- Until when the process that asked counts as running. It renews this while the question is open.
ALTER TABLE questions ADD COLUMN attended BIGINT NOT NULL DEFAULT 0;
-- Why the call did not run on a yes, else ''.
ALTER TABLE questions ADD COLUMN void_reason TEXT NOT NULL DEFAULT '';

-- What a person has lately refused, by a digest of the call and its session.
CREATE TABLE refusals (
    id      TEXT PRIMARY KEY,
    expires BIGINT NOT NULL,
    answer  BYTEA NOT NULL
);

CREATE TABLE away (
    principal TEXT PRIMARY KEY,
    expires   BIGINT NOT NULL
);
