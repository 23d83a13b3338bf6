"""The spiders: discover, learn, shop and scout."""
