"""Jobs that start from a person's list of products: a price comparison and a basket."""
