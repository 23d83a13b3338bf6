-- Product pages, in searches in a row, whose price was not the list's, and when that last started a repair.
ALTER TABLE shop_statistics ADD COLUMN disagreements INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shop_statistics ADD COLUMN disputed_at REAL;

-- The answers that an unfinished repair has had, so that the next one need not wait for them again.
CREATE TABLE repair_journals (
    shop TEXT PRIMARY KEY,
    started_at REAL NOT NULL,
    answers BLOB NOT NULL
);
