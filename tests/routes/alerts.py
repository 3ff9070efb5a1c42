VIEWER, EDITOR, ADMIN = "avs-viewer", "avs-editor", "avs-admin"

ROUTES = {
    "dashboard": {"GET": VIEWER},
    "overview": {"GET": VIEWER},
    "api-docs": {"GET": VIEWER},
    "settings": {"GET": ADMIN, "POST": ADMIN},
    "alerts": {"GET": VIEWER},
    "alert": {"GET": VIEWER, "POST": EDITOR},
    "channels": {"GET": ADMIN},
    "channel-add": {"GET": ADMIN, "POST": ADMIN},
    "channel": {"GET": ADMIN, "POST": ADMIN},
    "schedule": {"GET": EDITOR, "POST": EDITOR},
    "api:schema": {"GET": VIEWER},
    "api:settings": {"GET": VIEWER, "PATCH": ADMIN},
    "api:alerts": {"GET": VIEWER},
    "api:alert-acknowledge": {"POST": EDITOR},
    "api:channels": {"GET": ADMIN, "POST": ADMIN},
    "api:channel": {"GET": ADMIN, "PATCH": ADMIN, "DELETE": ADMIN},
    "api:channel-deliveries": {"GET": ADMIN, "POST": ADMIN},
    "api:schedule": {"GET": VIEWER, "PUT": EDITOR, "DELETE": EDITOR},
}
