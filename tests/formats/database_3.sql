PRAGMA user_version = 3;

CREATE TABLE hosts (
    origin TEXT PRIMARY KEY,
    robots TEXT,
    robots_fetched_at REAL NOT NULL,
    paused_until REAL NOT NULL
) WITHOUT ROWID;
INSERT INTO hosts VALUES ('https://shop.example', 'Disallow: /cart', 1796126400.0, 1796126460.0);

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
INSERT INTO shop_statistics VALUES ('shop.example', 1, 0, 0.5, 'ok', '1 offer', 1796126400.0, NULL);

CREATE TABLE shop_vocabularies (
    shop TEXT PRIMARY KEY,
    vocabulary BLOB NOT NULL
);
INSERT INTO shop_vocabularies VALUES ('shop.example', CAST('{"kettle":2}' AS BLOB));

CREATE TABLE batch_progress (
    batch TEXT NOT NULL,
    shop TEXT NOT NULL,
    PRIMARY KEY (batch, shop)
) WITHOUT ROWID;
INSERT INTO batch_progress VALUES ('d8b268b07a18e5c2301213ebdd8d1fd65a4d57a2b65c73db124e96e13717f15b', 'shop.example');

CREATE TABLE catalogue_pages (
    shop TEXT NOT NULL,
    url TEXT NOT NULL,
    rank INTEGER NOT NULL,
    fetched_at REAL,
    missed INTEGER NOT NULL,
    offers INTEGER NOT NULL,
    PRIMARY KEY (shop, url)
) WITHOUT ROWID;
INSERT INTO catalogue_pages VALUES ('shop.example', 'https://shop.example/', 0, 1796126400.0, 0, 1);

CREATE VIRTUAL TABLE catalogue_offers USING fts5 (
    words, shop UNINDEXED, page UNINDEXED, offer UNINDEXED, tokenize = 'trigram'
);
INSERT INTO catalogue_offers VALUES ('alder kettle', 'shop.example', 'https://shop.example/', CAST('{"shop":"shop.example","title":"Alder kettle","url":"https://shop.example/item/1","price":"12.50","currency":"EUR","regular_price":null,"price_from":false,"max_price":null,"shipping":null,"unit_price":null,"unit":null,"availability":"in_stock","condition":null,"sku":null,"gtin":null,"mpn":null,"brand":null,"image":null,"attributes":{},"text":"","notes":[],"search_url":null,"seen_at":null,"relevance":null,"set_aside":null,"total":null,"total_currency":null,"suspect":null,"product":null}' AS BLOB));

CREATE TABLE prices (
    listing TEXT NOT NULL,
    day INTEGER NOT NULL,
    price TEXT NOT NULL,
    currency TEXT NOT NULL,
    seen_at REAL NOT NULL,
    shop TEXT NOT NULL,
    PRIMARY KEY (day, listing, price, currency)
) WITHOUT ROWID;
INSERT INTO prices VALUES ('46c51afea6d5de86', 20788, '12.50', 'EUR', 1796126400.0, 'shop.example');

CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plan TEXT NOT NULL,
    notify TEXT NOT NULL,
    memory TEXT NOT NULL DEFAULT '{}',
    status TEXT NOT NULL DEFAULT 'not checked yet',
    checked_at REAL NOT NULL DEFAULT 0,
    due_at REAL NOT NULL DEFAULT 0
);
INSERT INTO watches VALUES (1, CAST('{"search":{"q":"kettle"},"rule":{"kind":"below","amount":"15","currency":"EUR"},"minutes":60}' AS BLOB), 'json://127.0.0.1/', CAST('{"listings":{"46c51afea6d5de86":{"price":"12.50","currency":"EUR","availability":"in_stock"}},"shops":["shop.example"]}' AS BLOB), '1 offer', 1796126400.0, 0.0);

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
    body TEXT NOT NULL,
    due_at REAL NOT NULL DEFAULT 0,
    sent_at REAL
);
INSERT INTO alerts VALUES (1, 1, 'kettle: below 15 EUR
Alder kettle is 12.50 EUR', 0.0, NULL);

CREATE INDEX alerts_by_watch ON alerts (watch);
