"""The API's addresses, as `chaidweb.api_gate` looks them up."""

from typing import Any, cast

from django.http import HttpRequest
from django.urls import path
from ninja import NinjaAPI
from ninja.parser import Parser
from pydantic_core import from_json

from trees.api import datasets, errors, exports, runs


class StrictParser(Parser):
    """Python's own lets in NaN, and halves of characters that no database can store."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        return cast("dict[str, Any]", from_json(request.body, allow_inf_nan=False))


api = NinjaAPI(
    title="chaidweb",
    version="1",
    description="Upload tables, grow trees on them, and take results, exports and predictions away.",
    urls_namespace="api",
    openapi_url=None,
    parser=StrictParser(),
)
for kind in (Exception, *errors.OWN_TO_NINJA):
    api.add_exception_handler(kind, errors.answer)
for module in (datasets, runs, exports):
    api.add_router("", module.router)

urlpatterns = [path("", api.urls)]
