-- Each comparison of a list. `list` is empty for one that was not saved. `shops` has, as JSON, the identity behind each
-- name that the run used.
CREATE TABLE list_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    list TEXT NOT NULL,
    ran_at REAL NOT NULL,
    shops TEXT NOT NULL,
    run BLOB NOT NULL
);
CREATE INDEX list_runs_by_list ON list_runs (list);

-- Shopping lists with their latest plans. The one with an empty name is what the page last planned.
CREATE TABLE baskets (
    name TEXT PRIMARY KEY,
    list BLOB NOT NULL,
    plan BLOB,
    planned_at REAL
);

-- The product that a person has picked for a line of a shopping list.
CREATE TABLE line_choices (
    line TEXT PRIMARY KEY,
    shop TEXT NOT NULL,
    url TEXT NOT NULL
) WITHOUT ROWID;
