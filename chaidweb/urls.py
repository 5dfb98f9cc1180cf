from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path

from chaidweb.accounts import sign_in_by_link
from chaidweb.health import health

admin.site.site_header = admin.site.site_title = "chaidweb admin"

urlpatterns = [
    path("", include("trees.urls")),
    path("sign-in/", LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-in/link/", sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("health/", health, name="health"),
    path("admin/", admin.site.urls),
]
