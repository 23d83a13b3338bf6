"""Domain descriptions: what ShopBot knows about a trade before it sees a shop (Figure 2 of the ShopBot paper)."""
