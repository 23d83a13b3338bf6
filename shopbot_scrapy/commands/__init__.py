"""The command line. A command imports what it works with when it runs, so that the others start quickly."""
