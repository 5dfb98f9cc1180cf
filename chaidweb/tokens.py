"""Making and revoking one's own tokens for the HTTP API."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_variables
from django.views.decorators.http import require_POST

from chaidweb.models import Token
from trees.views.common import signed_in_user


class TokenForm(forms.Form):
    """A name can be had once, so that reloading the page makes no second token."""

    name = forms.CharField(max_length=80, help_text="What it is for, such as “Nightly scoring”.")

    def __init__(self, data: Any, owner: User) -> None:
        super().__init__(data, label_suffix="")
        self.owner = owner

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.owner.tokens.filter(name=name).exists():
            raise forms.ValidationError("You have a token of this name. Revoke it, or choose another name.")
        return name


@never_cache
@sensitive_variables("secret")
def index(request: HttpRequest) -> HttpResponse:
    user, secret = signed_in_user(request), ""
    form = TokenForm(request.POST if request.method == "POST" else None, user)
    if form.is_valid():
        # Shown with no redirection, which would have to store it in the session.
        secret, form = Token.objects.issue(user, form.cleaned_data["name"]), TokenForm(None, user)
    return render(
        request, "accounts/tokens.html", {"form": form, "secret": secret, "tokens": user.tokens.all()}
    )


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(signed_in_user(request).tokens, pk=pk)
    token.delete()
    messages.success(request, f"Revoked “{token}”.")
    return redirect("tokens")
