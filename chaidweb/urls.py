from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import include, path, re_path

from chaidweb import api_gate, tokens
from chaidweb.accounts import ChangePassword, SignIn, sign_in_by_link
from chaidweb.health import health

admin.site.site_header = admin.site.site_title = "chaidweb admin"

handler500 = "chaidweb.outages.server_error"

urlpatterns = [
    path("", include("trees.urls")),
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("sign-in/link/", sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("health/", health, name="health"),
    path("password/", ChangePassword.as_view(), name="password"),
    path("tokens/", tokens.index, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="token-revoke"),
    path("api/v1/openapi.json", api_gate.description, name="api-description"),
    path("api/v1/docs", api_gate.reference, name="api-reference"),
    re_path(r"^api/v1/(?P<address>[\s\S]*)", api_gate.enter, name="api"),
    path("admin/", admin.site.urls),
]
