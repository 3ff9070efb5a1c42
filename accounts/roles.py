from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    """Each role includes those before it."""

    VIEWER = "avs-viewer", _("Viewer")
    EDITOR = "avs-editor", _("Editor")
    ADMIN = "avs-admin", _("Administrator")

    def includes(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)
