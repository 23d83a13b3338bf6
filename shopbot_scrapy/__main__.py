"""`python -m shopbot_scrapy` is the `shopbot` command."""

from shopbot_scrapy.commands.main import main

main()
