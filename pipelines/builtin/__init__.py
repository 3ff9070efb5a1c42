"""The built-in pipeline. It imports torch and Haystack, so only workers import it."""
