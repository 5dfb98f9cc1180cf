"""The local owner's account, and signing in by link."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from sesame.utils import get_query_string, get_user


def owner_sign_in_path() -> str:
    """A short-lived address that signs in the local owner, who has no password."""
    owner, _ = User.objects.get_or_create(
        username="owner", defaults={"is_staff": True, "is_superuser": True, "password": make_password(None)}
    )
    return f"{reverse('sign-in-link')}{get_query_string(owner)}"


@login_not_required
def sign_in_by_link(request: HttpRequest) -> HttpResponse:
    if user := get_user(request):
        login(request, user)
    elif not request.user.is_authenticated:
        minutes = settings.SESAME_MAX_AGE // 60
        messages.warning(request, f"That link is incomplete or has expired. A link lasts {minutes} minutes.")
        return redirect("sign-in")
    return redirect("home")
