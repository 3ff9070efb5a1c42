"""What gets evaluated: Haystack retrieval and generation, or an outside system."""

import os

# Both libraries read these when they are first imported. The product phones nobody.
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
