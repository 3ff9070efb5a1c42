VIEWER, ADMIN = "avs-viewer", "avs-admin"

ROUTES = {
    "api:run-comparison": {"GET": VIEWER},
    "api:baseline": {"GET": VIEWER, "PUT": ADMIN, "DELETE": ADMIN},
    "api:promote": {"POST": ADMIN},
    "api:rollback": {"POST": ADMIN},
    "api:run-report-json": {"GET": VIEWER},
    "api:run-report-md": {"GET": VIEWER},
    "api:run-report-xml": {"GET": VIEWER},
    "compare": {"GET": VIEWER},
    "baseline-pin": {"POST": ADMIN},
    "baseline-unpin": {"POST": ADMIN},
    "pipeline-promote": {"GET": ADMIN, "POST": ADMIN},
    "pipeline-rollback": {"POST": ADMIN},
}
