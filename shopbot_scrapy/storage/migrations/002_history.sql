-- One row for each price that a listing had on a day, however often it was seen.
CREATE TABLE prices (
    listing TEXT NOT NULL,
    day INTEGER NOT NULL,
    price TEXT NOT NULL,
    currency TEXT NOT NULL,
    seen_at REAL NOT NULL,
    shop TEXT NOT NULL,
    PRIMARY KEY (listing, day, price, currency)
) WITHOUT ROWID;
