-- Product pages, in searches in a row, whose price was not the list's, and when that last started a repair.
ALTER TABLE shop_statistics ADD COLUMN disagreements INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shop_statistics ADD COLUMN disputed_at REAL;
