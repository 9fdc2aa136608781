"""The NPC's prompt: the part that is the same in every turn, and then the scene as it is now."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...acting.directions import PLAYER
from ...acting.gaze import bearing_of
from ...acting.moods import MOODS
from ...motion import Clip, KinesicError
from ...motion.arrays import FLAT, length
from ...motion.clip.span import Point
from ...motion.disk import read_text, well_formed
from ...motion.errors import unknown
from ...motion.library import Library
from ...prompts import render_part

USUAL_PROMPT = "npc"
LONGEST_PERSONA = 20_000
_MOST_BYTES = 2**20
_MOST_THINGS, _MOST_OWN, _LONGEST_MEANING = 10, 12, 50
"""These keep the prompt within 1,500 tokens, besides its persona."""
_WAYS = ("ahead", "to your left", "behind you", "to your right")


@dataclass(frozen=True)
class Template:
    """A user's Jinja file, which takes the place of the prompt's lasting part."""

    path: str
    source: str

    def render(self, **values: object) -> str:
        from jinja2 import StrictUndefined

        from ...prompts.sandbox import Sandbox

        sandbox = Sandbox(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        try:
            text = sandbox.from_string(self.source).render(values).strip()
        except Exception as error:  # A template is a program, and may raise anything.
            raise KinesicError(
                f"The prompt {self.path} is not a sound Jinja template for an NPC: {error}. It can "
                f"use {', '.join(values)}."
            ) from None
        if not 0 < len(text) <= _MOST_BYTES:
            raise KinesicError(
                f"The prompt {self.path} comes to {len(text):,} characters. Write 1 to "
                f"{_MOST_BYTES:,}."
            )
        return text


def check_persona(persona: str) -> None:
    if len(persona) > LONGEST_PERSONA:
        raise KinesicError(f"Keep a persona to {LONGEST_PERSONA} characters.")


@dataclass(frozen=True)
class Surroundings:
    places: Mapping[str, Point]
    """Of the things that lie about, and of the company."""
    uses: Mapping[str, str]
    company: Mapping[str, Sequence[str]]
    """The other actors, with what each holds."""
    held: Sequence[str]
    can_walk: bool


def read_template(prompt: str | os.PathLike[str]) -> Template | None:
    """Return the template in a file, or None for the usual prompt."""
    name = os.fspath(prompt)
    if name == USUAL_PROMPT:
        return None
    if not (Path(name).suffix or Path(name).name != name):
        raise KinesicError(
            f"There is {unknown('NPC prompt', name, [USUAL_PROMPT])} Or name a file."
        )
    template = Template(name, read_text(name, _MOST_BYTES))
    if "persona" not in template.source and "usual" not in template.source:
        raise KinesicError(
            f"The prompt {name} never says who the character is. Put {{{{ persona }}}} in it, or "
            "{{ usual }} for the whole of the usual prompt."
        )
    return template


def lasting_part(persona: str, library: Library, template: Template | None = None) -> str:
    """Return the start of the prompt, which a provider may cache."""
    own = [g for g in library if not g.built_in and "idle" not in g.tags][:_MOST_OWN]
    # A recording's description says only which file it is from.
    meanings = {g.name: g.description[:_LONGEST_MEANING] * bool(g.written) for g in own}
    text = render_part("npc", persona=persona, own=meanings, moods=list(MOODS))
    if template:
        gestures = [gesture.name for gesture in library if "idle" not in gesture.tags]
        text = template.render(persona=persona, usual=text, gestures=gestures, moods=list(MOODS))
    return well_formed(text)


def present_part(around: Surroundings, body: Clip, posture: str, mood: str) -> str:
    """Return how a body is, and the nearest things as they lie from its first frame."""
    things = around.places
    points = np.reshape(list(things.values()), (-1, 3))
    # A finer figure would change with each sway, and a server would read the whole talk anew.
    metres = np.rint(2 * length((points - body.root[0]) * FLAT)) / 2
    ways = np.rint(bearing_of(points, body.body[:1])[:, 0] / 90).astype(int)
    names = list(things)
    near = [
        (names[i], f"{metres[i]:.1f}", _WAYS[ways[i]])
        for i in np.argsort(metres, kind="stable")[:_MOST_THINGS]
    ]
    cues = list(_errands(around, [name for name, *_ in near]))
    values = {"things": near, "errands": cues, "held": around.held, "company": around.company}
    return well_formed(render_part("npc_scene", **values, posture=posture, mood=mood))


def _errands(around: Surroundings, near: list[str]) -> Iterator[str]:
    """Yield an example of each errand that the scene has something for."""
    things = [name for name in near if name not in around.company and name.lower() != PLAYER]
    first = {use: name for name in reversed(things) if (use := around.uses.get(name))}
    person = next((name for name in near if name in around.company), None)
    if around.can_walk:
        yield from (f"go to {name}" for name in [*things, *filter(None, [person])][:1])
        yield from [f"sit on {first['sit']}"] if "sit" in first else ()
    yield from [f"pick up {first['hold']}"] if "hold" in first else ()
    if thing := next(iter(around.held), first.get("hold")):
        yield f"put {thing} on {first['avoid']}" if "avoid" in first else f"put down {thing}"
        yield f"give {thing} to {person or PLAYER}"
    if person:
        yield from (f"take {name} from {person}" for name in around.company[person][:1])
        yield f"shake hands with {person}"
