"""Tools that say what is wrong with a clip, what it does, and how it looks."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, WithJsonSchema

from ...motion import Document, KinesicError, Score, describe, score
from ...motion.formats.problems import Problem, list_problems
from ...motion.formats.registry import DEFAULT_FORMAT
from ...motion.intent import Event, Verdict, parse_expectations
from ...motion.repair import Change, repair
from ...motion.scoring import findings_of
from ..workspace import Workspace
from .arguments import Changes, CharacterFile, ClipArgument, Expect, StatedFormat
from .tool import Result


class FindingOut(BaseModel, defer_build=True):
    kind: str
    severity: Literal["error", "warning"]
    message: str
    joint: str | None = None
    time: float | None = None
    span: list[float] | None = None


class Validation(Result):
    valid: bool
    clip_id: str | None
    format: str
    problems: list[Problem]


class Scoring(Validation):
    plausible: bool = False
    findings: list[FindingOut] = Field(default=[])
    intent_met: bool | None = None
    expectations: list[Verdict] = Field(default=[])
    range_error: float | None = Field(
        default=None, description="A 2024 study's score. Not a measure of quality."
    )
    # A client checks a result against its schema, number by number if that describes each.
    range_error_by_joint: Annotated[
        dict[str, dict[str, float]], WithJsonSchema({"type": "object"})
    ] = Field(default={}, description="Its share for each joint and axis.")


class Repaired(Scoring):
    changes: list[Change]
    rewrite_advised: bool


class Description(Result):
    clip_id: str | None
    duration: float
    events: list[Event]


class Preview(Result):
    clip_id: str | None
    duration: float


def validate_clip(
    workspace: Workspace, clip: ClipArgument, format: StatedFormat = None, changes: Changes = None
) -> Validation:
    """Checks that a clip is well formed, and lists every problem with its JSON path and the fix. It
    does not judge the motion: score_clip does both.

    Returns a clip_id, valid or not. Pass that as `clip` from then on, with `changes` for a
    correction, instead of writing the clip again.
    """
    document = workspace.document(clip, format, changes)
    fields = _validation(workspace, document)
    verdict = "valid" if document.valid else "not valid"
    return Validation(text=_report(fields, verdict, []), **fields)


def score_clip(
    workspace: Workspace,
    clip: ClipArgument,
    format: StatedFormat = None,
    changes: Changes = None,
    expect: Expect = None,
    character: CharacterFile = None,
) -> Scoring:
    """Validates a clip, plays it, and reports what no body could do (errors) or what looks wrong
    (warnings), each with the joint, the time and the fix. `plausible` means no errors; it does not
    mean that the clip does what was asked. For that, give `expect`, or call describe_clip or
    preview_clip.

    Returns a clip_id. To correct a clip, pass that as `clip` with only the changed tracks in
    `changes`; the result has a new id.
    """
    document = workspace.document(clip, format, changes)
    if not document.valid:
        return Scoring(**scored(workspace, document, None))
    # One sentence that cannot be read should not cost the caller the rest of the answer.
    readable, unreadable = [], []
    for sentence in [expect] if isinstance(expect, str) else expect or []:
        try:
            readable += parse_expectations(sentence)
        except KinesicError as error:
            unreadable.append(Verdict(sentence[:200], False, f"not checked. {error}".rstrip(".")))
    body = workspace.character(character)
    judged = score(document, readable, character=body)
    judged = replace(judged, verdicts=judged.verdicts + tuple(unreadable))
    lines = judged.details()
    if body:
        from ...motion.rigs.omissions import doubts_about

        lines += doubts_about(body)
    return Scoring(**scored(workspace, document, judged, lines))


def describe_clip(
    workspace: Workspace, clip: ClipArgument, format: StatedFormat = None, changes: Changes = None
) -> Description:
    """Says in timed plain sentences what the body really does in a clip: where the hands go, what
    they touch, and how often a move repeats. Compare it with what you meant."""
    document, clip_id = playable(workspace, clip, format, changes)
    played = document.clip()
    events = describe(played)
    text = "\n".join([f"{clip_id} lasts {played.duration:g} s.", *map(str, events)])
    return Description(text=text, clip_id=clip_id, duration=played.duration, events=events)


def preview_clip(
    workspace: Workspace,
    clip: ClipArgument,
    format: StatedFormat = None,
    changes: Changes = None,
    columns: Annotated[int, Field(ge=2, le=10, description="How many moments to show.")] = 6,
    times: Annotated[
        list[float] | None,
        Field(max_length=12, description="The seconds to show, if not the key poses."),
    ] = None,
    character: CharacterFile = None,
) -> Preview:
    """Draws a clip's held and extreme poses from the front and the side, with props, trails and
    close-ups of hands, and rings any faulty joint. In the front view the character faces you, so
    its right is on your left. Includes describe_clip's sentences."""
    from ...motion.rigs.retargeting import on_rig
    from ...viewer import contact_sheet, marks_for

    document, clip_id = playable(workspace, clip, format, changes)
    if body := workspace.character(character):
        played, findings = on_rig(document, body.rig), score(document, character=body).findings
    else:
        played, findings = document.clip(), findings_of(document)
    marks = marks_for(findings)
    lines = [f"{clip_id}, {played.duration:g} s, from the front and the side."]
    lines += [
        f"Ring {n}: {mark.label} at {mark.time:g} s." for n, mark in enumerate(marks, start=1)
    ]
    lines += map(str, describe(played))
    png = contact_sheet(played, marks, columns=columns, at=times or (), character=body)
    return Preview(text="\n".join(lines), png=png, clip_id=clip_id, duration=played.duration)


def repair_clip(
    workspace: Workspace,
    clip: ClipArgument,
    format: StatedFormat = None,
    changes: Changes = None,
    expect: Expect = None,
) -> Repaired:
    """Mends what needs no judgement: joints past their limits, pops, limbs inside the body or the
    floor, sliding feet, and a loop's seam. Lists each change, and returns the repaired clip's id. A
    sound clip comes back unchanged, and no change breaks an expectation that the clip met."""
    result = repair(playable(workspace, clip, format, changes)[0], expect or ())
    fields = scored(workspace, result.document, result.score, result.details())
    return Repaired(**fields, changes=list(result.changes), rewrite_advised=result.rewrite_advised)


def playable(
    workspace: Workspace,
    clip: dict[str, Any] | str,
    format: str | None,
    changes: dict[str, Any] | str | None = None,
) -> tuple[Document, str | None]:
    """Return a clip and its id, for a tool that has nothing to give for an invalid one."""
    document = workspace.document(clip, format, changes)
    fields = _validation(workspace, document)
    if not document.valid:
        raise KinesicError(_report(fields, "not valid", []))
    return document, fields["clip_id"]


def scored(
    workspace: Workspace, document: Document, judged: Score | None, details: list[str] | None = None
) -> dict[str, Any]:
    """Return the fields of a `Scoring`."""
    fields = _validation(workspace, document)
    if judged is None:
        return fields | {"text": _report(fields, "not valid, so it was not played", [])}
    lines = judged.details() if details is None else details
    text = _report(fields, judged.summary(), lines)
    if document.json_format.name != DEFAULT_FORMAT:
        text += f"\nrange_error {judged.range_error.total:.1f} is a study's score. Do not chase it."
    return fields | judged.to_json() | {"text": text}


def _validation(workspace: Workspace, document: Document) -> dict[str, Any]:
    return {
        "valid": document.valid,
        "clip_id": workspace.remember(document),
        "format": document.format,
        "problems": list(document.problems),
    }


def _report(fields: dict[str, Any], verdict: str, lines: list[str]) -> str:
    subject = f"{fields['clip_id']} ({fields['format']})" if fields["clip_id"] else "The clip"
    return "\n".join([f"{subject}: {verdict}.", *lines, *list_problems(fields["problems"])])
