"""From sample pages to a wrapper, with no labels."""
