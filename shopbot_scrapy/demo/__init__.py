"""Small shops on loopback, to try ShopBot offline."""
