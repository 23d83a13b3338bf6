-- One row for each price that a listing had on a day, however often it was seen.
-- The day leads the key so that a search writes a few neighbouring pages, however long the history is.
CREATE TABLE prices (
    listing TEXT NOT NULL,
    day INTEGER NOT NULL,
    price TEXT NOT NULL,
    currency TEXT NOT NULL,
    seen_at REAL NOT NULL,
    shop TEXT NOT NULL,
    PRIMARY KEY (day, listing, price, currency)
) WITHOUT ROWID;
