"""Django's settings. They read the environment alone; `config.runtime` fills in what is missing there."""

from config.settings.core import *  # noqa: F403
from config.settings.security import *  # noqa: F403
from config.settings.services import *  # noqa: F403
