VIEWER, ADMIN = "avs-viewer", "avs-admin"

ROUTES = {
    "api:run-comparison": {"GET": VIEWER},
    "api:baseline": {"GET": VIEWER, "PUT": ADMIN, "DELETE": ADMIN},
    "api:promote": {"POST": ADMIN},
    "api:rollback": {"POST": ADMIN},
}
