from hashlib import sha256


def digest(secret: str) -> str:
    """What is stored of a random secret. It is too long to guess, so a fast hash without salt will do."""
    return sha256(secret.encode(errors="replace")).hexdigest()
