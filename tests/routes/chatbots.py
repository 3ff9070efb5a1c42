ADMIN = "avs-admin"

ROUTES = {
    "chatbot-add": {"GET": ADMIN, "POST": ADMIN},
    "chatbot": {"GET": ADMIN, "POST": ADMIN},
    "api:chatbot-test": {"POST": ADMIN},
    "api:chatbot-headers": {"PUT": ADMIN},
}
