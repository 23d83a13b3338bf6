"""What is kept between runs: vendor descriptions and the database."""
