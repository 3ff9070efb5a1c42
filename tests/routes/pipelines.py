VIEWER, EDITOR = "avs-viewer", "avs-editor"

ROUTES = {
    "api:models": {"GET": VIEWER},
    "api:pipelines": {"GET": VIEWER, "POST": EDITOR},
    "api:pipeline": {"GET": VIEWER, "PATCH": EDITOR, "DELETE": EDITOR},
    "api:search": {"POST": VIEWER},
    "pipelines": {"GET": VIEWER},
    "pipeline": {"GET": VIEWER},
    "pipeline-add": {"GET": EDITOR, "POST": EDITOR},
    "pipeline-copy": {"GET": EDITOR, "POST": EDITOR},
    "pipeline-change": {"GET": EDITOR, "POST": EDITOR},
    "pipeline-delete": {"POST": EDITOR},
    "search": {"GET": VIEWER},
    "search-keep": {"POST": EDITOR},
}
