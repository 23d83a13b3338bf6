"""One search over many shops. `search.py` tells the whole story, and the other files are its steps."""
