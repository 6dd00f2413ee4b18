"""GitHub's published description of its API, as the judge of a stand-in and of what it is sent."""

import json
import os
import re
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft4Validator

PLAIN = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


def need_description():
    """generated/api.github.com.json of the npm package @octokit/openapi. See .ci/run."""
    if not os.environ.get("GITHUB_OPENAPI"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("GITHUB_OPENAPI is not set")
    return load(os.environ["GITHUB_OPENAPI"])


@cache
def load(path):
    return Description(json.loads(Path(path).read_bytes(), object_hook=with_null))


def with_null(schema):
    """OpenAPI 3.0 has its own word for what JSON Schema says with a type."""
    if schema.get("nullable") is True:
        return {"anyOf": [schema | {"nullable": False}, {"type": "null"}], "is_nullable": True}
    return schema


class Description:
    def __init__(self, document):
        self.document, self.validator = document, Draft4Validator(document)

    def followed(self, part):
        while "$ref" in part:
            names, part = part["$ref"].split("/")[1:], self.document
            for name in names:
                part = part[name]
        return part

    def operation(self, verb, template):
        return self.document["paths"][template][verb.lower()]

    def check_request(self, operation, query, body):
        parameters = {p["name"]: p for p in map(self.followed, operation["parameters"])}
        for name, value in query.items():
            typed = int(value) if re.fullmatch("(per_)?page", name) else value
            self.validator.evolve(schema=parameters[name]["schema"]).validate(typed)
        if body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            self.validator.evolve(schema=schema).validate(body)
            self.filled(schema, body)

    def reply(self, operation, status, given):
        """`given`, with all else that the schema requires. Fails unless the whole is valid."""
        response = self.followed(operation["responses"][str(status)])
        if "content" not in response:
            return given
        schema = response["content"]["application/json"]["schema"]
        whole = self.filled(schema, given)
        self.validator.evolve(schema=schema).validate(whole)
        return whole

    def filled(self, schema, given=...):
        """A field that the schema does not name is an error, though JSON Schema would allow it."""
        schema = self.followed(schema)
        if given is None or (given is ... and schema.get("is_nullable")):
            return None
        if "allOf" in schema:
            parts = [self.followed(part) for part in schema["allOf"]]
            if any("oneOf" in part for part in parts):
                return given
            schema = {
                "type": "object",
                "required": [name for part in parts for name in part.get("required", ())],
                "properties": {k: v for part in parts for k, v in part["properties"].items()},
            }
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self.first_that_fits(choices, given)
        if isinstance(given, list):
            return [self.filled(schema["items"], item) for item in given]
        if isinstance(given, dict) or (given is ... and schema.get("type", "object") == "object"):
            fields = dict.fromkeys(schema.get("required", ()), ...) | (
                {} if given is ... else given
            )
            return {k: self.filled(schema["properties"][k], v) for k, v in fields.items()}
        return schema.get("enum", [PLAIN.get(schema.get("type"))])[0] if given is ... else given

    def first_that_fits(self, choices, given):
        for choice in choices:
            try:
                value = self.filled(choice, given)
            except KeyError:
                continue
            if self.validator.evolve(schema=choice).is_valid(value):
                return value
        raise AssertionError(f"No schema fits {given!r}.")
