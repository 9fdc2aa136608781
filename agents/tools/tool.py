"""`Tool`: a typed function with the schemas and messages that any protocol needs for it."""

import inspect
import json
import marshal
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import PydanticSerializationError, from_json

from ...motion.disk import well_formed
from ...motion.errors import KinesicError, unknown
from ..allowance import spend
from ..workspace import Workspace
from .computing import compute

_MOST_ARGUMENTS = 20


class Result(BaseModel):
    """A tool's structured output."""

    model_config = ConfigDict(defer_build=True)

    text: Annotated[str, AfterValidator(well_formed)] = Field(description="The answer in words.")
    """It stands alone. Some hosts show a model only the text content, and others only this."""
    png: bytes | None = Field(default=None, exclude=True)

    def to_json(self) -> dict[str, Any]:
        """Return the structured output. A caller's text in it may have had half a character."""
        try:
            return from_json(self.model_dump_json())
        except PydanticSerializationError:
            return json.loads(well_formed(json.dumps(self.model_dump(), ensure_ascii=False)))


class _Untitled(GenerateJsonSchema):
    """Leaves out the titles that only repeat a name, and cost a model tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@dataclass(frozen=True)
class Tool:
    """`function` takes a `Workspace` and then the caller's arguments. Its docstring is shown."""

    function: Callable[..., Result]
    waiting: Callable[..., Awaitable[Result]] | None = None
    """The same for an event loop, if the tool waits on a model."""
    writes_files: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Tool, (self.function, self.waiting, self.writes_files)

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        paragraphs = (inspect.getdoc(self.function) or "").split("\n\n")
        return "\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        schema = self._arguments.model_json_schema(schema_generator=_Untitled)
        return {key: value for key, value in schema.items() if key != "title"}

    @cached_property
    def output_schema(self) -> dict[str, Any]:
        result: type[Result] = inspect.signature(self.function).return_annotation
        # A client checks every result against this, and a list of types is quicker than anyOf.
        return result.model_json_schema(
            mode="serialization", schema_generator=_Untitled, union_format="primitive_type_array"
        )

    def call(self, workspace: Workspace, arguments: Mapping[str, Any]) -> Result:
        return self.function(workspace, **self._checked(arguments))

    async def call_async(self, workspace: Workspace, arguments: Mapping[str, Any]) -> Result:
        """As `call`. A heavy call runs in a process of its own, and to cancel a call stops it."""
        return await self.answer(workspace, arguments, is_alone=False)

    async def answer(
        self, workspace: Workspace, arguments: Mapping[str, Any], *, is_alone: bool
    ) -> Result:
        """As `call_async`, for a server. `is_alone` is as for `compute`."""
        if self.waiting:
            return await self.waiting(workspace, **self._checked(arguments))
        return await compute(_counted_call, workspace, self, dict(arguments), is_alone=is_alone)

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        return create_model(self.name, __config__=config, **fields)

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if len(arguments) > _MOST_ARGUMENTS:
            names = ", ".join(self._arguments.model_fields)
            raise KinesicError(f"There are {len(arguments)} arguments. {self.name} takes {names}.")
        meant = {name: self._as_meant(name, value) for name, value in arguments.items()}
        # Models held to a strict schema send null for what they mean to leave out.
        given = {name: value for name, value in meant.items() if value is not None}
        try:
            return dict(self._arguments.model_validate(given))
        except ValidationError as error:
            lines: dict[str, str] = {}
            for problem in error.errors(include_url=False, include_input=False):
                # A name that is not sound text has no place of its own.
                if (name := str(next(iter(problem["loc"]), "?"))) not in lines:
                    lines[name] = self._explain(name, problem["type"], problem["msg"])
            raise KinesicError("\n".join(lines.values())) from None

    def _as_meant(self, name: str, value: Any) -> Any:
        """Read an argument that a client has sent as JSON text, as some send all but strings."""
        if not isinstance(value, str):
            return value
        schema = self.input_schema["properties"].get(name, {})
        kinds = {each.get("type") for each in schema.get("anyOf", [schema])}
        if value == "null" and "null" in kinds:
            return None
        # A clip's text is left to its own reader, which says where in it a fault is.
        if "array" in kinds or ("object" in kinds and "string" not in kinds):
            with suppress(ValueError, TypeError):
                return from_json(value) if value.strip() else None
        return value

    def _explain(self, name: str, kind: str, message: str) -> str:
        fields = self._arguments.model_fields
        if name not in fields:
            return f"{self.name} has {unknown('argument', name, fields)}"
        about = (fields[name].description or "").partition("\n")[0]
        fault = "this argument is missing" if kind == "missing" else message
        return f"{name}: {fault}. {about}".strip()


def _counted_call(workspace: Workspace, tool: Tool, arguments: dict[str, Any]) -> Result:
    spend(clip_bytes=_size(arguments))
    return tool.call(workspace, arguments)


def _size(arguments: dict[str, Any]) -> int:
    """Return roughly the bytes of their JSON, in a twentieth of the time that writing it takes."""
    try:
        return len(marshal.dumps(arguments, 2))  # Later versions count what repeats only once.
    except ValueError:  # Too deep, or no JSON at all: the reader has the words for that.
        return 0
