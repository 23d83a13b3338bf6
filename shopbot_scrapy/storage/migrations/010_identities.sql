-- Each name that a renamed shop has had, the latest last. The column `shop` of every table holds a shop's identity,
-- which is the name itself for a name that is not here.
CREATE TABLE shop_names (
    name TEXT PRIMARY KEY,
    identity TEXT NOT NULL
);

-- A shop's file before its latest correction, its latest relearning and its removal, for Undo.
CREATE TABLE before_changes (
    shop TEXT NOT NULL,
    change TEXT NOT NULL,
    description BLOB NOT NULL,
    corrections_after BLOB,
    made_at REAL NOT NULL,
    PRIMARY KEY (shop, change)
);
INSERT INTO before_changes SELECT shop, 'correction', description, corrections_after, 0 FROM before_corrections;
DROP TABLE before_corrections;
