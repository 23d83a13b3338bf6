"""Making a vendor description: finding ways to ask a shop, trying each, and keeping the best."""
