"""Questions, their files and their inbox."""
