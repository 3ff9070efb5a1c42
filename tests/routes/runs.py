ROUTES = {
    "api:run-start": {"POST": "avs-editor"},
    "api:run-status": {"GET": "avs-viewer"},
    "api:run-latest": {"GET": "avs-viewer"},
    "api:run-trend": {"GET": "avs-viewer"},
    "api:runs": {"GET": "avs-viewer"},
    "api:run": {"GET": "avs-viewer"},
    "api:run-cancel": {"POST": "avs-editor"},
    "api:run-results": {"GET": "avs-viewer"},
    "api:submissions": {"POST": "avs-editor"},
}
