"""AVS-IT signs in and manages its own staff with the same pages as a customer."""

from web.admin.identity import account, audit_log, second_factor, sign_in, users

urlpatterns = [
    url for pages in (sign_in, second_factor, account, users, audit_log) for url in pages.urlpatterns
]
menu = users.menu + audit_log.menu
