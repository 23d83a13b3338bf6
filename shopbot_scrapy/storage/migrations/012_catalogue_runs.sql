-- Walks through a whole shop: the last that finished, and one that may be under way. Those that keep to the lists are
-- held apart, since their offers have fewer fields.
CREATE TABLE catalogue_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    shop TEXT NOT NULL,
    lists_only INTEGER NOT NULL,
    is_finished INTEGER NOT NULL DEFAULT 0,
    active_at REAL NOT NULL,
    stated_count INTEGER NOT NULL DEFAULT 0,
    UNIQUE (shop, lists_only, is_finished)
);

-- `road` is how the page was first heard of, and `listed` has, as JSON, what a list said of it.
CREATE TABLE run_pages (
    run INTEGER NOT NULL REFERENCES catalogue_runs ON DELETE CASCADE,
    url TEXT NOT NULL,
    road TEXT NOT NULL,
    rank INTEGER NOT NULL,
    listed BLOB,
    state TEXT NOT NULL DEFAULT 'due',
    UNIQUE (run, url)
);
CREATE INDEX run_pages_due ON run_pages (run, rank) WHERE state IN ('due', 'retry');

-- One product may have several addresses, so its `name` tells it too. `digest` is of the fields that count as a change.
CREATE TABLE run_offers (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES catalogue_runs ON DELETE CASCADE,
    road TEXT NOT NULL,
    page TEXT NOT NULL,
    url TEXT,
    product TEXT NOT NULL,
    name TEXT NOT NULL,
    price TEXT NOT NULL,
    digest BLOB NOT NULL,
    offer BLOB NOT NULL,
    UNIQUE (run, url),
    UNIQUE (run, name, price)
);
CREATE INDEX run_offers_by_run ON run_offers (run);
CREATE INDEX run_offers_by_product ON run_offers (run, product);
