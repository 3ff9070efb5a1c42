VIEWER, EDITOR = "avs-viewer", "avs-editor"

ROUTES = {
    "review": {"GET": VIEWER},
    "review-queue": {"GET": EDITOR, "POST": EDITOR},
    "label-import": {"GET": EDITOR, "POST": EDITOR},
    "label-withdraw": {"POST": EDITOR},
    "calibration": {"GET": VIEWER},
    "api:review-queue": {"GET": VIEWER},
    "api:labels": {"GET": VIEWER},
    "api:label": {"DELETE": EDITOR},
    "api:failure-kinds": {"GET": VIEWER},
    "api:calibration": {"GET": VIEWER},
    "api:run-labels": {"POST": EDITOR},
    "api:label-import": {"POST": EDITOR},
    "api:run-calibration": {"GET": VIEWER},
}
