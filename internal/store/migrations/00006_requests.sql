-- +goose Up

-- Requests that must happen once, each with its reply. The status is 0 until there is one.
CREATE TABLE requests (
    digest  BYTEA PRIMARY KEY,
    expires BIGINT NOT NULL,
    status  BIGINT NOT NULL,
    reply   BYTEA
);
CREATE INDEX requests_by_expiry ON requests (expires);
