READ = {"GET": "avs-viewer"}
WRITE = {"POST": "avs-editor"}
EDIT = {"GET": "avs-editor"}
CHANGE = READ | {"PATCH": "avs-editor", "DELETE": "avs-editor"}

ROUTES = {
    "api:questions": READ | WRITE,
    "api:question": CHANGE,
    "api:question-history": READ,
    "api:question-import": WRITE,
    "api:question-bulk": WRITE,
    "api:question-similar": READ,
    "api:questions-jsonl": READ,
    "api:questions-csv": READ,
    "api:questions-xlsx": READ,
    "api:question-template-csv": READ,
    "api:question-template-xlsx": READ,
    "api:inbox": READ | WRITE,
    "api:inbox-entry": CHANGE,
    "api:inbox-convert": WRITE,
    "api:question-suggestions": EDIT | WRITE,
    "admin:questions_question_changelist": READ,
    "admin:questions_question_add": EDIT | WRITE,
    "admin:questions_question_change": READ | WRITE,
    "admin:questions_question_delete": WRITE,
    "question-bulk": WRITE,
    "question-similar": EDIT,
    "question-export": READ,
    "question-template": READ,
    "question-import": EDIT | WRITE,
    "question-preview": EDIT | WRITE,
    "question-queue": EDIT,
    "question-suggestions": EDIT,
    "question-decide": WRITE,
    "inbox": READ,
    "inbox-handle": WRITE,
}
