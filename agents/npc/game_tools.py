"""`GameTools`: what a character's model can do in the game, such as sell a sword."""

import asyncio
import json
import logging
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeAlias

from ...motion import KinesicError
from ...motion.disk import well_formed
from ...motion.errors import quote, unknown
from ...motion.json_text import require_shallow
from ..models.base import ToolSpec

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

ToolSource: TypeAlias = "Callable[..., object] | BaseTool | Mapping[str, Any]"
"""A function or a LangChain tool, which is run here; or a JSON Schema of one that the game runs."""

MOST_TOOLS, LONGEST_RESULT, PATIENCE = 64, 4000, 10.0
LARGEST_SCHEMAS = 100_000
"""Characters of JSON, in all of one NPC's tools."""
_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)
_LOG = logging.getLogger(__name__)


class ToolFailed(Exception):
    """Its message is for the model."""


class GameTools:
    def __init__(self, sources: Iterable[ToolSource]) -> None:
        self.specs: dict[str, ToolSpec] = {}
        self._own: dict[str, BaseTool] = {}
        self._waiting: dict[str, asyncio.Future[object]] = {}
        sources = list(sources)
        schemas = [dict(source) for source in sources if isinstance(source, Mapping)]
        require_shallow(schemas)
        if len(json.dumps(schemas, default=str, skipkeys=True)) > LARGEST_SCHEMAS:
            raise KinesicError(f"Keep the tools to {LARGEST_SCHEMAS:,} characters of JSON in all.")
        for source in sources:
            spec = _declared(source) if isinstance(source, Mapping) else self._adopt(source)
            if spec.name in self.specs or len(self.specs) == MOST_TOOLS:
                raise KinesicError(f"Give at most {MOST_TOOLS} tools, each with its own name.")
            self.specs[spec.name] = spec

    def declare(self, schemas: Iterable[Mapping[str, Any]]) -> None:
        """Add tools that the game runs, but for any whose name is taken."""
        self.specs = GameTools(schemas).specs | self.specs

    @property
    def declared(self) -> list[dict[str, Any]]:
        """The schemas of those that the game runs."""
        return [dict(vars(spec)) for name, spec in self.specs.items() if name not in self._own]

    def check(self, name: str, arguments: dict[str, Any] | None) -> dict[str, Any]:
        """Return a call's arguments, unless it is one that the game should never hear of."""
        from jsonschema import Draft202012Validator
        from jsonschema.exceptions import best_match
        from referencing import Registry
        from referencing.exceptions import Unresolvable

        if name not in self.specs:
            raise ToolFailed(f"There is {unknown('tool', name, self.specs)}")
        if arguments is None:
            raise ToolFailed("The arguments are no JSON object.")
        # With a registry of its own, a schema cannot have an address fetched.
        schema = Draft202012Validator(self.specs[name].parameters, registry=Registry())
        try:
            error = best_match(schema.iter_errors(arguments))
        except (Unresolvable, RecursionError):
            raise ToolFailed("The tool's schema has a $ref that leads nowhere.") from None
        except (AttributeError, OverflowError, TypeError):
            raise ToolFailed("The tool's schema cannot be applied to these arguments.") from None
        if error:
            raise ToolFailed(f"{error.json_path}: {error.message[:200]}")
        return arguments

    def expect(self, call: str) -> None:
        """Be ready for a result, which may come as soon as the call has been announced."""
        self._waiting[call] = asyncio.get_running_loop().create_future()

    async def result(self, call: str, name: str, arguments: dict[str, Any]) -> str:
        """Run a tool, or wait for the game to, and return what the model is to be told."""
        try:
            async with asyncio.timeout(PATIENCE):
                own = self._own.get(name)
                return _as_text(await (own.ainvoke(arguments) if own else self._waiting[call]))
        except TimeoutError:
            raise ToolFailed(f"No result came within {PATIENCE:g} s.") from None
        except Exception as error:  # A game's function may raise anything.
            _LOG.warning("The tool %s failed.", name, exc_info=True)
            raise ToolFailed(f"It failed: {quote(error, 200)}") from None
        finally:
            del self._waiting[call]

    def answer(self, call: str, result: object) -> None:
        waiting = self._waiting.get(call)
        if waiting is None or waiting.done():
            raise KinesicError(
                f"No call {quote(call)} is waiting. Answer a call once, within {PATIENCE:g} s."
            )
        waiting.set_result(result)

    def _adopt(self, source: "Callable[..., object] | BaseTool") -> ToolSpec:
        from langchain_core.tools import BaseTool, tool
        from langchain_core.utils.function_calling import convert_to_openai_function

        own = source
        if callable(source) and not isinstance(source, BaseTool):
            with suppress(ValueError, TypeError):
                own = tool(source)
        if not isinstance(own, BaseTool):
            raise KinesicError(
                f"The tool {quote(getattr(source, '__name__', source))} must be a function with a "
                "docstring, a LangChain tool, or a JSON Schema."
            )
        spec = _declared(convert_to_openai_function(own))
        self._own[spec.name] = own
        return spec


def _declared(schema: Mapping[str, Any]) -> ToolSpec:
    """Read a function's schema as OpenAI, Anthropic or MCP writes it."""
    from jsonschema import Draft202012Validator, SchemaError

    schema = schema["function"] if isinstance(schema.get("function"), Mapping) else schema
    given = (schema.get(key) for key in ("parameters", "input_schema", "inputSchema"))
    name, parameters = schema.get("name"), next(filter(None, given), {"properties": {}})
    if not (isinstance(name, str) and _NAME.fullmatch(name) and isinstance(parameters, Mapping)):
        raise KinesicError(
            f'The tool {quote(name or "")} needs a "name" of the letters A to Z, digits, _ and -, '
            'and may have a "description" and a JSON Schema as its "parameters".'
        )
    try:
        Draft202012Validator.check_schema(dict(parameters))
    except (SchemaError, OverflowError) as error:
        why = quote(error.args[0], 200)
        raise KinesicError(f"The parameters of {name} are no JSON Schema: {why}.") from None
    return ToolSpec(name, str(schema.get("description") or ""), {"type": "object", **parameters})


def _as_text(result: object) -> str:
    text = (
        result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
    )
    return well_formed(text[:LONGEST_RESULT])
