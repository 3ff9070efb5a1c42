ADMIN = "avs-admin"
MANAGE = {"GET": ADMIN, "POST": ADMIN}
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
    "users": {"GET": ADMIN},
    "user": MANAGE,
    "user-invite": MANAGE,
    "user-invite-again": {"POST": ADMIN},
    "user-forget-device": {"POST": ADMIN},
    "user-remove": {"POST": ADMIN},
    "audit-log": {"GET": ADMIN},
}

ROUTES = SHARED | {
    "admin:app_list": {"GET": "avs-viewer"},
    "admin:jsi18n": {"GET": "avs-viewer"},
    "tokens": {"GET": ADMIN},
    "token-create": MANAGE,
    "token-revoke": {"POST": ADMIN},
    "sso": MANAGE,
    "sso-remove": {"POST": ADMIN},
    "sso-start": {"GET": "public"},
    "sso-finish": {"GET": "public"},
    "api:me": {"GET": "avs-viewer"},
    "api:users": MANAGE,
    "api:user": {"GET": ADMIN, "PATCH": ADMIN, "DELETE": ADMIN},
    "api:user-invitation": {"POST": ADMIN},
    "api:user-second-factor": {"DELETE": ADMIN},
    "api:tokens": MANAGE,
    "api:token": {"GET": ADMIN, "DELETE": ADMIN},
    "api:sso": {"GET": ADMIN, "PATCH": ADMIN, "DELETE": ADMIN},
    "api:audit-log": {"GET": ADMIN},
}

OPERATOR_ROUTES = SHARED | {
    "tenants": {"GET": "avs-viewer"},
    "tenant": {"GET": "avs-viewer"},
    "tenant-enter": {"GET": "avs-editor", "POST": "avs-editor"},
    "tenant-create": MANAGE,
    "tenant-change": MANAGE,
    "tenant-invite": MANAGE,
    "tenant-delete": MANAGE,
    "tenant-restore": MANAGE,
    "tenant-export": {"POST": ADMIN},
    "tenant-suspend": {"POST": ADMIN},
    "tenant-resume": {"POST": ADMIN},
}
