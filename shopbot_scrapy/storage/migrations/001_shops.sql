-- Times are seconds since the Unix epoch.

CREATE TABLE hosts (
    origin TEXT PRIMARY KEY,
    robots TEXT,
    robots_fetched_at REAL NOT NULL,
    paused_until REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE shop_statistics (
    shop TEXT PRIMARY KEY,
    attempts INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    answer_seconds REAL NOT NULL DEFAULT 0,
    last_outcome TEXT,
    last_reason TEXT,
    last_asked_at REAL,
    repair_failed_at REAL
) WITHOUT ROWID;

CREATE TABLE shop_vocabularies (
    shop TEXT PRIMARY KEY,
    vocabulary BLOB NOT NULL
);

CREATE TABLE batch_progress (
    batch TEXT NOT NULL,
    shop TEXT NOT NULL,
    PRIMARY KEY (batch, shop)
) WITHOUT ROWID;

CREATE TABLE catalogue_pages (
    shop TEXT NOT NULL,
    url TEXT NOT NULL,
    rank INTEGER NOT NULL,
    fetched_at REAL,
    missed INTEGER NOT NULL,
    offers INTEGER NOT NULL,
    PRIMARY KEY (shop, url)
) WITHOUT ROWID;

CREATE VIRTUAL TABLE catalogue_offers USING fts5 (
    words, shop UNINDEXED, page UNINDEXED, offer UNINDEXED, tokenize = 'trigram'
);
