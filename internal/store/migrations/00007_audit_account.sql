-- +goose Up

-- What a failed call said. The call's hash covers it, or that of its outcome.
CREATE TABLE audit_errors (
    seq  BIGINT PRIMARY KEY,
    text TEXT NOT NULL
);

-- A Bloom filter of the text of the entries from seq = segment * 256. A segment without one is read.
CREATE TABLE audit_filters (
    segment BIGINT PRIMARY KEY,
    bits    BYTEA NOT NULL
);

-- From here on, the decision in audit_counts is a Handling, as handlingOf gives it.
-- On SQLite: PRAGMA temp_store = file;
CREATE TABLE audit_recounted AS
SELECT k.principal, a.start, sum(a.calls) AS calls, CASE
    WHEN k.decision = '' THEN ''
    WHEN k.decision NOT IN ('allow', 'run_in_sandbox') AND d.approver NOT IN ('', 'grant')
        OR k.decision IN ('ask_user', 'approval_required', 'require_stronger_auth')
        AND (k.outcome IN ('pending', 'declined') OR k.outcome = 'cancelled' AND a.whole) THEN 'asked'
    WHEN k.outcome = 'drafted' THEN 'drafted'
    WHEN k.outcome IN ('denied', 'invalid', 'quarantined', 'over_budget', 'pending', 'declined') THEN 'denied'
    WHEN k.decision NOT IN ('allow', 'run_in_sandbox') AND d.approver = '' THEN 'observed'
    ELSE 'allowed' END AS handling
FROM (SELECT time - time % 60000000 AS start, details, kind, link = 0 AS whole, count(*) AS calls FROM audit WHERE kind > 0 GROUP BY 1, 2, 3, 4) a
    CROSS JOIN audit_kinds k CROSS JOIN audit_details d
WHERE k.id = a.kind AND d.id = a.details
GROUP BY 1, 2, 4;
DELETE FROM audit_counts;
INSERT INTO audit_counts
SELECT 60000000, principal, start, handling, calls FROM audit_recounted WHERE principal <> '';
INSERT INTO audit_counts
SELECT 60000000, '', start, handling, sum(calls) FROM audit_recounted GROUP BY 3, 4;
INSERT INTO audit_counts
SELECT 3600000000, principal, start - start % 3600000000, decision, sum(calls) FROM audit_counts GROUP BY 2, 3, 4;
DROP TABLE audit_recounted;
-- On SQLite: PRAGMA temp_store = memory;
