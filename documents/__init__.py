"""Products, their documents and versions, and the extraction of their text."""
