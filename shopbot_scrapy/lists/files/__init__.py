"""The text files and spreadsheets that people hand over, and those that they get back."""
