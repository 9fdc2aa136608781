import copy
import json
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from kinesic.agents.models.strict import strict_schema
from kinesic.motion.formats.registry import FORMATS

NUMBER = {"type": "number"}
CLIP = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$id": "urn:example:clip",
    "title": "Clip",
    "type": "object",
    "properties": {
        "title": {"type": "string", "minLength": 1},
        "old": {"$ref": "#/$defs/old", "deprecated": True},
        "duration": {**NUMBER, "description": "Seconds.", "exclusiveMinimum": 0, "maximum": 60},
        "side": {"enum": ["left", "right"], "default": "left"},
        "keys": {"type": "array", "items": {"$ref": "#/$defs/key"}, "minItems": 1},
        "at": {"oneOf": [{"const": "head"}, {"$ref": "#/$defs/key", "description": "A point."}]},
    },
    "required": ["title", "duration", "keys"],
    "anyOf": [{"required": ["title"]}, {"required": ["old"]}],
    "$defs": {
        "key": {"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2},
        "old": {"type": "object"},
    },
}
SHORTEST = {"title": "Nod", "duration": 1, "keys": [[0, 0]]}
SHARED = {"type", "enum", "description", "anyOf", "$ref", "$defs", "items", "minItems"}
SHARED |= {"properties", "required", "additionalProperties"}
KEYWORDS = {"openai": SHARED | {"minimum", "maximum", "maxItems"}, "anthropic": SHARED}
OURS = {
    path.name: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(files("kinesic.schemas").iterdir(), key=lambda path: path.name)
    if path.name.removesuffix(".json") in FORMATS
}


def nodes(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in [*children, *schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from nodes(child)


def holding(member, **rest):
    return {"type": "object", "properties": {"member": member}, **rest}


@pytest.mark.parametrize("dialect", ["openai", "anthropic"])
@pytest.mark.parametrize("schema", [CLIP, *OURS.values()], ids=["example", *OURS])
def test_a_schema_keeps_the_providers_rules(schema, dialect):
    before = copy.deepcopy(schema)
    strict = strict_schema(schema, dialect)
    assert schema == before
    Draft202012Validator.check_schema(strict)
    assert "anyOf" not in strict
    for node in nodes(strict):
        assert node.keys() <= KEYWORDS[dialect]
        if "$ref" in node:
            assert len(node) == 1
            assert node["$ref"].removeprefix("#/$defs/") in strict["$defs"]
        if "properties" in node:
            assert node["additionalProperties"] is False
            assert dialect == "anthropic" or node["required"] == list(node["properties"])
        assert dialect == "openai" or node.get("minItems", 0) <= 1


def test_openai_takes_null_for_an_optional_field_only():
    accepts = Draft202012Validator(strict_schema(CLIP, "openai")).is_valid
    assert accepts({**SHORTEST, "side": None, "at": None})
    assert accepts({**SHORTEST, "side": "left", "at": [1, 2]})
    assert not accepts(SHORTEST)
    assert not accepts({**SHORTEST, "side": None, "at": None, "title": None})
    assert not accepts({**SHORTEST, "side": None, "at": [1, 2, 3]})


def test_anthropic_leaves_optional_fields_optional():
    accepts = Draft202012Validator(strict_schema(CLIP, "anthropic")).is_valid
    assert accepts(SHORTEST)
    assert accepts({**SHORTEST, "at": "head"})
    assert not accepts({**SHORTEST, "side": "up"})


def test_a_bound_that_cannot_be_enforced_is_described():
    openai, anthropic = strict_schema(CLIP, "openai"), strict_schema(CLIP, "anthropic")
    assert openai["properties"]["duration"]["description"] == "Seconds. (above 0)"
    assert anthropic["properties"]["duration"]["description"] == "Seconds. (above 0, at most 60)"
    assert anthropic["$defs"]["key"]["description"] == "(at least 2 items, at most 2 items)"


@pytest.mark.parametrize("dialect", ["openai", "anthropic"])
def test_bounds_that_only_guard_against_absurd_input_are_left_out(dialect):
    guarded = {"type": "array", "items": {**NUMBER, "minimum": -1e6}, "maxItems": 100_000}
    strict = strict_schema(holding(guarded, required=["member"]), dialect)
    assert strict["properties"]["member"] == {"type": "array", "items": NUMBER}


def test_deprecated_properties_go_with_their_definitions_and_the_rest_keep_their_order():
    strict = strict_schema(CLIP, "openai")
    assert list(strict["properties"]) == ["title", "duration", "side", "keys", "at"]
    assert list(strict["$defs"]) == ["key"]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "array", "items": NUMBER},
        {"anyOf": [holding(NUMBER)]},
        holding({}),
        holding({"type": "object", "additionalProperties": NUMBER}),
        holding({"type": "array", "prefixItems": [NUMBER]}),
        holding({"$ref": "other.json"}),
        holding({"$ref": "#/$defs/a"}, **{"$defs": {"a": holding({"$ref": "#/$defs/a"})}}),
    ],
    ids=["root array", "root union", "anything", "free keys", "tuple", "other file", "recursion"],
)
def test_what_a_dialect_cannot_say_gives_none(schema):
    assert strict_schema(schema, "openai") is None
    assert strict_schema(schema, "anthropic") is None


@pytest.mark.parametrize(("count", "fits"), [(24, True), (25, False)])
def test_anthropics_limit_on_optional_fields(count, fits):
    schema = {"type": "object", "properties": {f"field{n}": NUMBER for n in range(count)}}
    assert (strict_schema(schema, "anthropic") is not None) == fits
