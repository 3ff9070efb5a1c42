READ = {"GET": "avs-viewer"}
WRITE = {"POST": "avs-editor"}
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
}
