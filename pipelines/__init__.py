"""What gets evaluated: Haystack retrieval and generation, or an outside system."""
