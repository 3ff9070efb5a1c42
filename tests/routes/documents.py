ROUTES = {
    "api:products": {"GET": "avs-viewer", "POST": "avs-editor"},
    "api:product": {"GET": "avs-viewer", "PATCH": "avs-editor", "DELETE": "avs-admin"},
    "api:documents": {"GET": "avs-viewer", "POST": "avs-editor"},
    "api:document": {"GET": "avs-viewer", "PATCH": "avs-editor", "DELETE": "avs-editor"},
    "api:upload": {"GET": "avs-viewer"},
    "api:changes": {"POST": "avs-editor"},
}
