PRAGMA user_version = 7;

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
, disagreements INTEGER NOT NULL DEFAULT 0, disputed_at REAL) WITHOUT ROWID;
INSERT INTO shop_statistics VALUES ('shop.example', 1, 0, 0.5, 'ok', '1 offer', 1796126400.0, NULL, 0, NULL);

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
INSERT INTO catalogue_offers VALUES ('alder kettle', 'shop.example', 'https://shop.example/', CAST('{"shop":"shop.example","title":"Alder kettle","url":"https://shop.example/item/1","price":"12.50","currency":"EUR","regular_price":null,"price_from":false,"max_price":null,"shipping":null,"free_shipping_from":null,"unit_price":null,"unit":null,"availability":"in_stock","condition":null,"sku":null,"gtin":null,"mpn":null,"brand":null,"category":null,"image":null,"attributes":{},"text":"","notes":[],"search_url":null,"position":null,"seen_at":null,"checked":false,"unsure":false,"match":null,"match_reason":null,"relevance":null,"set_aside":null,"total":null,"total_currency":null,"suspect":null,"product":null}' AS BLOB));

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
, paused INTEGER NOT NULL DEFAULT 0, best TEXT);
INSERT INTO watches VALUES (1, CAST('{"search":{"q":"kettle"},"rule":{"kind":"below","amount":"15","currency":"EUR"},"minutes":60}' AS BLOB), 'json://127.0.0.1/', CAST('{"listings":{"46c51afea6d5de86":{"price":"12.50","currency":"EUR","availability":"in_stock"}},"shops":["shop.example"]}' AS BLOB), '1 of 1 shop answered', 1796126400.0, 1796129970.0, 0, CAST('{"listing":"46c51afea6d5de86","shop":"shop.example","title":"Alder kettle","url":"https://shop.example/item/1","price":"12.50","currency":"EUR","availability":"in_stock","seen_at":1796126400.0}' AS BLOB));

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    watch INTEGER NOT NULL REFERENCES watches ON DELETE CASCADE,
    body TEXT NOT NULL,
    due_at REAL NOT NULL DEFAULT 0,
    sent_at REAL
, raised_at REAL, is_read INTEGER NOT NULL DEFAULT 0);
INSERT INTO alerts VALUES (1, 1, 'kettle: below 15 EUR
Alder kettle at shop.example: 12.50 EUR', 0.0, NULL, 1796126400.0, 0);

CREATE INDEX alerts_by_watch ON alerts (watch);

CREATE TABLE repair_journals (
    shop TEXT PRIMARY KEY,
    started_at REAL NOT NULL,
    answers BLOB NOT NULL
);
INSERT INTO repair_journals VALUES ('shop.example', 1796126400.0, X'78019b38ed08a3e1d68c929282622b7dfde28cfc02bdd48ac4dc829c54fd33271a8ff038e7e795a4e695e8865416a44e3cc259925a51a29f51929b7384c3a6c0ce233527277f0200b0511b71');

CREATE TABLE listings (
    listing TEXT PRIMARY KEY,
    shop TEXT NOT NULL,
    title TEXT NOT NULL,
    url TEXT,
    link TEXT NOT NULL,
    path TEXT NOT NULL,
    name TEXT NOT NULL,
    sku TEXT NOT NULL,
    gtin TEXT NOT NULL,
    condition TEXT NOT NULL,
    price TEXT NOT NULL,
    has_steady_link INTEGER NOT NULL
);
INSERT INTO listings VALUES ('46c51afea6d5de86', 'shop.example', 'Alder kettle', 'https://shop.example/item/1', 'shop.example/item/1', 'shop.example/item/1', 'alder kettle', '', '', '', '12.50', 0);

CREATE INDEX listings_by_path ON listings (shop, path);

CREATE INDEX listings_by_name ON listings (shop, name);

CREATE INDEX listings_by_sku ON listings (shop, sku) WHERE sku != '';

CREATE TABLE former_listings (
    former TEXT PRIMARY KEY,
    shop TEXT NOT NULL,
    hashed_shop TEXT NOT NULL,
    listing TEXT
) WITHOUT ROWID;

CREATE INDEX former_listings_by_shop ON former_listings (shop, hashed_shop);

CREATE INDEX former_listings_by_listing ON former_listings (listing);

CREATE TABLE before_corrections (
    shop TEXT PRIMARY KEY,
    description BLOB NOT NULL,
    corrections_after BLOB NOT NULL
);
INSERT INTO before_corrections VALUES ('shop.example', CAST('{
  "version": 2,
  "home": "https://shop.example/",
  "domain": "books",
  "language": "de",
  "network": "public",
  "obey_robots": true,
  "learned_at": "2026-12-01T12:00:00+00:00",
  "score": 0.95,
  "ask": {
    "kind": "form",
    "session_page": "https://shop.example/",
    "action": "https://shop.example/search",
    "method": "POST",
    "encoding": "cp1252",
    "query_field": "q",
    "attribute_fields": {
      "author": "by",
      "format": "binding"
    },
    "choices": {
      "binding": {
        "paperback": "2"
      }
    },
    "fixed": [
      [
        "in",
        "all"
      ]
    ]
  },
  "read": {
    "kind": "html",
    "records": "//li[@class=''product'']",
    "title": [
      "h3"
    ],
    "url": [
      "h3/a/@href"
    ],
    "price": [
      "span"
    ],
    "regular_price": [
      "del"
    ],
    "image": [
      "img/@src"
    ],
    "sku": [
      "@data-sku"
    ],
    "attributes": {
      "author": [
        "p"
      ]
    },
    "currency": "EUR",
    "decimal_mark": ",",
    "failure_text": "Nothing found",
    "confidence": 0.9
  },
  "prices_on_product_pages": false,
  "known_queries": [
    "kettle",
    "toaster"
  ],
  "corrections": [],
  "samples": []
}
' AS BLOB), CAST('[{"field":"price","value":"12,50","query":"kettle"}]' AS BLOB));

CREATE TABLE deliveries (
    shop TEXT PRIMARY KEY,
    shipping TEXT,
    free_from TEXT
) WITHOUT ROWID;
INSERT INTO deliveries VALUES ('shop.example', '4.90', '40');

CREATE TABLE match_decisions (
    product TEXT NOT NULL,
    shop TEXT NOT NULL,
    url TEXT NOT NULL,
    is_confirmed INTEGER NOT NULL,
    PRIMARY KEY (product, shop, url)
) WITHOUT ROWID;
INSERT INTO match_decisions VALUES ('4006381333931', 'shop.example', 'https://shop.example/item/1', 1);

CREATE TABLE saved_lists (
    name TEXT PRIMARY KEY,
    list BLOB NOT NULL
);
INSERT INTO saved_lists VALUES ('kitchen', CAST('{"products":[{"row":2,"name":"Alder kettle","brand":null,"gtin":"4006381333931","mpn":null,"sku":null,"price":"14.00","currency":"EUR","quantity":1}],"options":{"shops":"shop.example"},"notes":["1 product"]}' AS BLOB));

CREATE TABLE list_progress (
    run TEXT NOT NULL,
    place INTEGER NOT NULL,
    shop TEXT NOT NULL,
    cell BLOB NOT NULL,
    found_at REAL NOT NULL,
    PRIMARY KEY (run, place, shop)
);
INSERT INTO list_progress VALUES ('run', 0, 'shop.example', CAST('{"status":"matched","reason":"the same GTIN","offers":[{"shop":"shop.example","title":"Alder kettle","url":"https://shop.example/item/1","price":"12.50","currency":"EUR","regular_price":null,"price_from":false,"max_price":null,"shipping":null,"free_shipping_from":null,"unit_price":null,"unit":null,"availability":"in_stock","condition":null,"sku":null,"gtin":null,"mpn":null,"brand":null,"category":null,"image":null,"attributes":{},"text":"","notes":[],"search_url":null,"position":null,"seen_at":null,"checked":false,"unsure":false,"match":null,"match_reason":null,"relevance":null,"set_aside":null,"total":null,"total_currency":null,"suspect":null,"product":null}],"candidates":[],"odds":0.0}' AS BLOB), 1796126400.0);

CREATE TABLE shop_access (
    shop TEXT PRIMARY KEY,
    home TEXT NOT NULL,
    access TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO shop_access VALUES ('shop.example', 'https://shop.example/', '{"headers":{"X-Key":"${TRADE_KEY}"},"cookies":{"region":"north"}}');
