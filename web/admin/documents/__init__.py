"""The documents page, uploads, the viewer and coverage."""
