VIEWER, EDITOR, ADMIN = "avs-viewer", "avs-editor", "avs-admin"

ROUTES = {
    "api:experiments": {"GET": VIEWER, "POST": EDITOR},
    "api:experiment": {"GET": VIEWER, "PATCH": EDITOR, "DELETE": EDITOR},
    "api:experiment-cancel": {"POST": EDITOR},
    "api:experiment-answers": {"GET": VIEWER},
    "api:variant-promote": {"POST": ADMIN},
    "experiments": {"GET": VIEWER},
    "experiment-add": {"GET": EDITOR, "POST": EDITOR},
    "experiment": {"GET": VIEWER},
    "experiment-answers": {"GET": VIEWER},
    "experiment-cancel": {"POST": EDITOR},
    "experiment-delete": {"POST": EDITOR},
    "variant-promote": {"GET": ADMIN, "POST": ADMIN},
}
