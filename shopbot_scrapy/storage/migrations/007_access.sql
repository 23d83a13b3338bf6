-- A person's headers, cookies, password and proxy for one shop, as JSON. They hold for `home` alone.
CREATE TABLE shop_access (
    shop TEXT PRIMARY KEY,
    home TEXT NOT NULL,
    access TEXT NOT NULL
) WITHOUT ROWID;
