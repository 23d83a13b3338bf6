"""From a shop's page to values. Each subpackage reads one kind of thing; salaries and ages are read here."""
