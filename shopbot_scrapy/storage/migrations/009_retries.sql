-- `reached` has the places of the address's targets that have had the alert, as a JSON list.
ALTER TABLE alerts ADD COLUMN reached TEXT NOT NULL DEFAULT '[]';
ALTER TABLE alerts ADD COLUMN attempts INTEGER NOT NULL DEFAULT 0;
