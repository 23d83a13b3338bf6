CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plan TEXT NOT NULL,
    notify TEXT NOT NULL,
    memory TEXT NOT NULL DEFAULT '{}',
    status TEXT NOT NULL DEFAULT 'not checked yet',
    checked_at REAL NOT NULL DEFAULT 0,
    due_at REAL NOT NULL DEFAULT 0
);

-- The outbox. An alert is written with the change that caused it, and sent afterwards.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
    body TEXT NOT NULL,
    due_at REAL NOT NULL DEFAULT 0,
    sent_at REAL
);
CREATE INDEX alerts_by_watch ON alerts (watch);
