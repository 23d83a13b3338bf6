-- A person's word on what a shop charges for an order, in the shop's own currency.
CREATE TABLE deliveries (
    shop TEXT PRIMARY KEY,
    shipping TEXT,
    free_from TEXT
) WITHOUT ROWID;

-- A person's word that the page at `url` is, or is not, their product.
CREATE TABLE match_decisions (
    product TEXT NOT NULL,
    shop TEXT NOT NULL,
    url TEXT NOT NULL,
    is_confirmed INTEGER NOT NULL,
    PRIMARY KEY (product, shop, url)
) WITHOUT ROWID;

CREATE TABLE saved_lists (
    name TEXT PRIMARY KEY,
    list BLOB NOT NULL
);

-- The cells of a comparison that has not ended. `place` is the product's in its list.
CREATE TABLE list_progress (
    run TEXT NOT NULL,
    place INTEGER NOT NULL,
    shop TEXT NOT NULL,
    cell BLOB NOT NULL,
    found_at REAL NOT NULL,
    PRIMARY KEY (run, place, shop)
);
