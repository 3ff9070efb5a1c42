"""Signing in, and managing who may. Most of these pages serve the AVS-IT site as well."""
