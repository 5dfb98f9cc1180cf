"""The way into the API: a token and nothing else, so a browser's cookies cannot be made to call it."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import Resolver404, resolve
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from chaidweb.models import Token
from trees.api.refusals import refusal

PREFIX = "/api/v1/"
ADDRESSES = "trees.api.addresses"


@login_not_required
@csrf_exempt
@never_cache
def enter(request: HttpRequest, address: str) -> HttpResponseBase:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    user = Token.objects.owner_of(secret.strip()) if scheme.lower() == "bearer" else None
    if user is None:
        problem = "The token is wrong, or has been revoked." if secret else "A token is needed."
        response = refusal(401, f"{problem} Send one as `Authorization: Bearer TOKEN`.")
        response["WWW-Authenticate"] = "Bearer"
        return response
    request.user = user
    try:
        found = resolve(f"/{address.removesuffix('/')}", ADDRESSES)
    except Resolver404:
        return refusal(404, f"There is no such address. {PREFIX}docs lists them.")
    answer: HttpResponseBase = found.func(request, **found.kwargs)
    if answer.status_code == 405:
        allowed, answer = answer["Allow"], refusal(405, f"This address takes only {answer['Allow']}.")
        answer["Allow"] = allowed
    return answer


@login_not_required
@require_safe
def description(request: HttpRequest) -> HttpResponse:
    from trees.api.description import openapi

    return JsonResponse(openapi(PREFIX))


@login_not_required
@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    from trees.api.description import openapi, reference_context

    return render(request, "api/reference.html", reference_context(openapi(PREFIX)))
