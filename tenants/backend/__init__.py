"""The database engine: that of django-tenants, with one query changed."""
