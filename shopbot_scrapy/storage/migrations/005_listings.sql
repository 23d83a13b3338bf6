-- What each listing was last seen as. The columns from `link` on are the marks that it is recognised by.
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
CREATE INDEX listings_by_path ON listings (shop, path);
CREATE INDEX listings_by_name ON listings (shop, name);
CREATE INDEX listings_by_sku ON listings (shop, sku) WHERE sku != '';

-- The keys so far are digests of a shop's name, a link and a title. Each is joined to its listing when an offer
-- with that link and title is next seen. `hashed_shop` stays as it is when the shop is renamed.
CREATE TABLE former_listings (
    former TEXT PRIMARY KEY,
    shop TEXT NOT NULL,
    hashed_shop TEXT NOT NULL,
    listing TEXT
) WITHOUT ROWID;
INSERT OR IGNORE INTO former_listings SELECT listing, shop, shop, NULL FROM prices;
CREATE INDEX former_listings_by_shop ON former_listings (shop, hashed_shop);
CREATE INDEX former_listings_by_listing ON former_listings (listing);

-- So far a watch's memory has those keys too, for each shop that it has heard from.
UPDATE watches SET memory = json_set(
    CAST(memory AS TEXT), '$.shops_with_former_keys', json(coalesce(json_extract(CAST(memory AS TEXT), '$.shops'), '[]'))
);
ALTER TABLE watches ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
ALTER TABLE watches ADD COLUMN best TEXT;

ALTER TABLE alerts ADD COLUMN raised_at REAL;
ALTER TABLE alerts ADD COLUMN is_read INTEGER NOT NULL DEFAULT 0;
UPDATE alerts SET raised_at = sent_at, is_read = 1 WHERE sent_at IS NOT NULL;

-- A shop's description before its latest correction, and the corrections that it had afterwards, for Undo.
CREATE TABLE before_corrections (
    shop TEXT PRIMARY KEY,
    description BLOB NOT NULL,
    corrections_after BLOB NOT NULL
);
