VIEWER, EDITOR = "avs-viewer", "avs-editor"

ROUTES = {
    "graders": {"GET": VIEWER},
    "grader-choose": {"GET": EDITOR},
    "grader-add": {"GET": EDITOR, "POST": EDITOR},
    "grader": {"GET": VIEWER, "POST": EDITOR},
    "grader-delete": {"GET": EDITOR, "POST": EDITOR},
    "run-graded": {"GET": EDITOR},
    "run-answers": {"GET": VIEWER},
    "run-grades": {"GET": VIEWER},
    "api:graders": {"GET": VIEWER, "POST": EDITOR},
    "api:grader": {"GET": VIEWER, "PATCH": EDITOR, "DELETE": EDITOR},
    "api:grader-versions": {"GET": VIEWER},
    "api:grader-trials": {"POST": EDITOR},
    "api:grading-estimate": {"GET": VIEWER},
    "api:run-grading": {"GET": VIEWER},
    "api:budget": {"GET": VIEWER},
}
