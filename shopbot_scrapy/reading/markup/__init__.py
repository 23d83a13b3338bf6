"""What a shop declares for machines: schema.org, Open Graph, sitemaps and product feeds."""
