-- One row for each change of a listing's price or stock, and one for each further day on which it was seen.
-- The day leads the key so that a search writes a few neighbouring pages, however long the history is.
ALTER TABLE prices RENAME TO prices_by_day;
CREATE TABLE prices (
    listing TEXT NOT NULL,
    day INTEGER NOT NULL,
    price TEXT NOT NULL,
    currency TEXT NOT NULL,
    seen_at REAL NOT NULL,
    shop TEXT NOT NULL,
    sold_out INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, listing, seen_at, price, currency)
) WITHOUT ROWID;
INSERT INTO prices SELECT *, 0 FROM prices_by_day;
DROP TABLE prices_by_day;
