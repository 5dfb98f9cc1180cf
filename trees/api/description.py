"""The OpenAPI document, and the same as a page that needs no scripts."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from trees.api.addresses import api
from trees.api.schemas import Refusal

_SCHEMAS = "#/components/schemas/"


@cache
def openapi(prefix: str) -> dict[str, Any]:
    """With what holds for every address: the token, and the form of a refusal."""
    document: dict[str, Any] = json.loads(json.dumps(api.get_openapi_schema(path_prefix=prefix)))
    refusal = Refusal.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schemas = document["components"]["schemas"]
    schemas |= refusal.pop("$defs") | {"Refusal": refusal}
    for fields in [schema["properties"] for schema in schemas.values()]:
        for name, field in fields.items():
            if "properties" in field:  # pydantic writes out in place the settings that it does not check
                schemas[field["title"]], fields[name] = field, {"$ref": _SCHEMAS + field["title"]}
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    content = {"application/json": {"schema": {"$ref": f"{_SCHEMAS}Refusal"}}}
    for _, _, operation in _operations(document):
        operation["responses"]["4XX"] = {"description": "Refused", "content": content}
        operation["operationId"] = operation["summary"].lower().replace(" ", "_")
        operation["summary"] = operation["summary"].capitalize()
    return document


def reference_context(document: Mapping[str, Any]) -> dict[str, Any]:
    """The context of templates/api/reference.html."""
    schemas = document["components"]["schemas"]
    operations = [
        {
            **operation,
            "method": method.upper(),
            "path": path,
            "inputs": list(_inputs(operation, schemas)),
            "replies": [
                (status, response["description"], _kind(_content(response)[1]))
                for status, response in operation["responses"].items()
            ],
        }
        for path, method, operation in _operations(document)
    ]
    written = json.dumps(document)
    objects = [
        {"name": name, "description": schema.get("description", ""), "fields": list(_fields(schema))}
        for name, schema in sorted(schemas.items())
        if f'"{_SCHEMAS}{name}"' in written
    ]
    return {"about": document["info"]["description"], "operations": operations, "objects": objects}


def _operations(document: Mapping[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for path, methods in document["paths"].items():
        yield from ((path, method, operation) for method, operation in methods.items())


def _content(message: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A request's or a reply's media type, and its schema."""
    return next(((kind, each["schema"]) for kind, each in message.get("content", {}).items()), ("", {}))


def _inputs(operation: Mapping[str, Any], schemas: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for each in operation["parameters"]:
        yield _field(each["name"], each["schema"], each["required"], each["in"])
    media_type, body = _content(operation.get("requestBody", {}))
    body = schemas.get(body.get("$ref", "").removeprefix(_SCHEMAS), body)
    yield from _fields(body, "JSON" if media_type == "application/json" else "form")


def _fields(schema: Mapping[str, Any], place: str = "") -> Iterator[dict[str, Any]]:
    for name, each in schema.get("properties", {}).items():
        yield _field(name, each, bool(place) and name in schema.get("required", ()), place)


def _field(name: str, schema: Mapping[str, Any], is_required: bool, place: str) -> dict[str, Any]:
    return {
        "name": name,
        "place": place,
        "kind": _kind(schema),
        "is_required": is_required,
        "default": "" if schema.get("default") is None else json.dumps(schema["default"]),
        "description": schema.get("description", ""),
    }


def _kind(schema: Mapping[str, Any]) -> str:
    """A schema's type, in a few words."""
    if "$ref" in schema:
        return str(schema["$ref"]).removeprefix(_SCHEMAS)
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return " or ".join(map(json.dumps, values))
    if "items" in schema:
        return f"list of {_kind(schema['items'])}"
    if "$ref" in str(schema.get("additionalProperties")):
        return f"{_kind(schema['additionalProperties'])} by name"
    return "file" if schema.get("format") == "binary" else str(schema.get("type", ""))
