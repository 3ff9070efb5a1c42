"""The admin site of AVS-IT, on the base domain."""

from web.admin.site import Site

site = Site("operator", "web.operator")
