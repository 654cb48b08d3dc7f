"""Holds requests to the discovery document that ships with Google's client library."""

import json
import re

from googleapiclient.discovery_cache import get_static_doc

from tests.support.gmail.errors import Violation

_DOCUMENT = json.loads(get_static_doc("gmail", "v1"))
_SCHEMAS = _DOCUMENT["schemas"]
_TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
_FORMATS = {"uint32": r"\d+", "uint64": r"\d+", "byte": r"[A-Za-z0-9_-]*={0,2}"}
# The document gives these two rules in prose only.
_COLOUR = _SCHEMAS["LabelColor"]["properties"]
_PALETTE = set(re.findall(r"#[0-9a-f]{6}", _COLOUR["textColor"]["description"]))
_ALSO_REQUIRED = {"history.list": {"startHistoryId"}}


class Method:
    def __init__(self, entry):
        self.name = entry["id"].removeprefix("gmail.users.")
        self.verb = entry["httpMethod"]
        self.path = re.compile("/" + re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", entry["path"]))
        self.scopes = set(entry.get("scopes", ()))
        self._schema = entry.get("request")
        parameters = _DOCUMENT["parameters"] | entry["parameters"]
        self._query = {name: p for name, p in parameters.items() if p["location"] == "query"}
        self._required = {name for name, p in self._query.items() if p.get("required")}
        self._required |= _ALSO_REQUIRED.get(self.name, set())

    def arguments(self, path, query, data):
        """Check a request, and give its path, query and body as one dict."""
        if self.name.endswith(".send"):
            raise Violation("nothing may be sent")
        if missing := self._required - query.keys():
            raise Violation(f"missing parameters {sorted(missing)}")
        given = {name: self._parameter(name, values) for name, values in query.items()}
        return given | self.path.fullmatch(path).groupdict() | {"body": self._body(data)}

    def _parameter(self, name, values):
        if not (rule := self._query.get(name)):
            raise Violation(f"unknown parameter {name}")
        if len(values) > 1 and not rule.get("repeated"):
            raise Violation(f"{name} may not repeat")
        for value in values:
            _check_value(value, rule, name)
        return values if rule.get("repeated") else values[0]

    def _body(self, data):
        if not self._schema:
            if data:
                raise Violation("takes no body")
            return None
        try:
            body = json.loads(data)
        except ValueError:
            raise Violation("the body is not JSON") from None
        _check_field(body, self._schema, "body")
        return body


def _check_value(value, rule, where):
    if "enum" in rule and value not in rule["enum"]:
        raise Violation(f"{where} cannot be {value!r}")
    if (form := _FORMATS.get(rule.get("format"))) and not re.fullmatch(form, str(value)):
        raise Violation(f"{where} is not of the format {rule['format']}")


def _check_field(value, schema, where):
    schema = _SCHEMAS.get(schema.get("$ref"), schema)
    if type(value) is not _TYPES[schema["type"]]:
        raise Violation(f"{where} is not of the type {schema['type']}")
    _check_value(value, schema, where)
    if isinstance(value, list):
        for item in value:
            _check_field(item, schema["items"], f"{where}[]")
    if isinstance(value, dict):
        for name, item in value.items():
            if name not in schema["properties"]:
                raise Violation(f"unknown field {where}.{name}")
            _check_field(item, schema["properties"][name], f"{where}.{name}")
    if schema.get("id") == "LabelColor" and any(value.get(c) not in _PALETTE for c in _COLOUR):
        raise Violation(f"{where} needs two colours from the palette")


def _methods(resource):
    yield from map(Method, resource.get("methods", {}).values())
    for inner in resource.get("resources", {}).values():
        yield from _methods(inner)


_METHODS = list(_methods(_DOCUMENT))


def method_at(verb, path):
    for method in _METHODS:
        if method.verb == verb and method.path.fullmatch(path):
            return method
    raise Violation("no such method")
