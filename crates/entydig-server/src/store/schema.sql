-- Version 1 of the decisions file. docs/review.md describes it. A later version adds a migration
-- and leaves this file as it is.

CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('link', 'proposal')),
    class TEXT NOT NULL,
    pos TEXT NOT NULL,
    word TEXT NOT NULL,
    paragraph TEXT NOT NULL,
    neighbours TEXT NOT NULL,
    occurrence INTEGER NOT NULL,
    occurrences INTEGER NOT NULL
) STRICT;

CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    reviewer TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    model TEXT NOT NULL,
    threshold REAL,
    undone TEXT
) STRICT;
CREATE INDEX actions_by_reviewer ON actions (reviewer, id) WHERE undone IS NULL;

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    entry INTEGER NOT NULL REFERENCES entries,
    verdict TEXT NOT NULL CHECK (verdict IN ('chosen', 'none', 'skipped')),
    choices TEXT NOT NULL,
    comment TEXT NOT NULL,
    probability REAL NOT NULL,
    context TEXT NOT NULL
) STRICT;
CREATE INDEX decisions_by_entry ON decisions (entry, id);
CREATE INDEX decisions_by_action ON decisions (action);

CREATE VIEW standing AS
SELECT d.*, a.reviewer, a.time, a.threshold
FROM decisions d JOIN actions a ON a.id = d.action
WHERE d.id = (
    SELECT later.id FROM decisions later JOIN actions b ON b.id = later.action
    WHERE later.entry = d.entry AND b.undone IS NULL
    ORDER BY later.id DESC LIMIT 1
);

CREATE TABLE corrections (
    text TEXT NOT NULL,
    start INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    lemma TEXT NOT NULL,
    pos TEXT NOT NULL,
    sense TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    PRIMARY KEY (text, start, "end")
) STRICT;

CREATE TABLE upload (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    name TEXT NOT NULL,
    content BLOB NOT NULL
) STRICT;
