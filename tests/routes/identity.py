OPEN = {"GET": "public", "POST": "public"}
OWN = {"GET": "avs-viewer", "POST": "avs-viewer"}

# Both sites serve these.
SHARED = {
    "home": dict.fromkeys(["GET", "POST", "PUT", "PATCH", "DELETE"], "public"),
    "sign-in": OPEN,
    "sign-in-code": OPEN,
    "sign-in-link": {"GET": "public"},
    "sign-out": {"POST": "public"},
    "forgotten-password": OPEN,
    "invitation": OPEN,
    "password-reset": OPEN,
    "account": OWN,
    "password-change": OWN,
    "second-factor-on": OWN,
    "second-factor-off": OWN,
}

ROUTES = SHARED
OPERATOR_ROUTES = SHARED
