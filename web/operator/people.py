"""AVS-IT signs in and manages its own staff with the same pages as a customer."""

from web.admin.identity import account, second_factor, sign_in

urlpatterns = [url for pages in (sign_in, second_factor, account) for url in pages.urlpatterns]
