"""Removing data: erasure on request, trimming by age, and the deletion of a product."""
