"""Signing in, by password or by the local owner's link, and changing a password."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse, reverse_lazy
from sesame.backends import ModelBackend as LinkBackend
from sesame.utils import get_query_string

from chaidweb.link_command import link_command
from trees.views.common import signed_in_user

LOCAL_OWNER = "owner"


def local_owner() -> User:
    defaults = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=LOCAL_OWNER, defaults=defaults)[0]


def owner_sign_in_path() -> str:
    """An address that signs in the local owner, who needs no password, once and soon."""
    return f"{reverse('sign-in-link')}{get_query_string(local_owner())}"


@login_not_required
def sign_in_by_link(request: HttpRequest) -> HttpResponse:
    if not settings.SIGN_IN_LINK:
        raise Http404
    # Not throttled: a link cannot be guessed, and spent ones would lock out the next good one.
    if user := LinkBackend().authenticate(request, request.GET.get(settings.SESAME_TOKEN_NAME)):
        login(request, user, "django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        minutes = settings.SESAME_MAX_AGE // 60
        messages.warning(
            request, f"That link has been used or has expired. A link works once, within {minutes} minutes."
        )
        return redirect("sign-in")
    return redirect("home")


class SignIn(LoginView):
    """The sign-in page, which tells an owner without a password how to get a link."""

    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        owner = User.objects.filter(username=LOCAL_OWNER).first()
        needs_link = settings.SIGN_IN_LINK and owner and not owner.has_usable_password()
        return super().get_context_data(link_command=needs_link and link_command(), **kwargs)


class ChangePassword(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    """Changes a password, or sets the first one of an owner who signed in by link."""

    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is saved."

    def get_form(self, form_class: Any = None) -> Any:
        has_one = signed_in_user(self.request).has_usable_password()
        form_class = PasswordChangeForm if has_one else SetPasswordForm
        form = super().get_form(form_class)
        form.label_suffix = ""
        form.fields["new_password1"].help_text = "Ten characters or more: not common, and not only digits."
        return form
