"""Telling people when a product's state changes: the history, deliveries and schedules."""
