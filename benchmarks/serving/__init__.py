"""How long people and clients wait for the service, apart from the models."""
