"""From a cue to a move: the library's, one made earlier, a new one, or the best stand-in."""

import asyncio
import json
import logging
import os
import re
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...acting.aiming import aiming_move
from ...acting.directions import PLAYER, aim_of, tidied
from ...acting.moods import MOODS, Mood
from ...acting.moves import LONGEST_MOVE, Move, at_tempo, library_move, required_move
from ...motion import KinesicError
from ...motion.clip.span import Point
from ...motion.disk import write_whole
from ...motion.library import Library
from ...motion.library.requests import choose
from ...motion.library.words import content, split, stem
from ..animator import Animator
from ..models import Model
from .events import Source

_MOST_REMEMBERED, _MOST_AT_ONCE = 64, 4
_GIVE_UP_SECONDS = 90.0
_LOG = logging.getLogger(__name__)


def inventor(model: Model) -> Animator | None:
    """Return the animator with which a model writes new gestures. `offline` can write none."""
    return None if model.name == "offline" else Animator(model, rounds=1)


class Repertoire:
    def __init__(
        self, library: Library, animator: Animator | None, folder: str | os.PathLike[str] | None
    ) -> None:
        self._library, self._animator = library, animator
        self._folder = None if folder is None else Path(folder)
        self.rehearsal: Callable[[Move], asyncio.Future[Any] | None] = lambda _: None
        """Gives what to wait for before a move is played, if it is being solved elsewhere."""
        self._remembered: OrderedDict[tuple[str, ...], Move] = OrderedDict()
        self._making: dict[tuple[str, ...], asyncio.Task[Move]] = {}

    @property
    def remembered(self) -> list[Move]:
        """The gestures that were written for it, the oldest first."""
        return list(self._remembered.values())

    def remember(self, move: Move) -> None:
        self._remembered[_key(move.name)] = move
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.popitem(last=False)

    def mentions_a_gesture(self, words: str) -> bool:
        """Say whether words hold some gesture's name. This is far quicker than to read them."""
        return any(map(content(words).issuperset, self._names))

    def names_a_gesture(self, words: str) -> bool:
        """Say whether words ask for a gesture by its name, and not by a phrase, like "yes"."""
        choice = choose(words, self._library)
        return bool(choice and content(choice.gesture.name) <= content(words))

    @cached_property
    def _names(self) -> list[frozenset[str]]:
        return [content(gesture.name) for gesture in self._library]

    def find(
        self, request: str, things: Mapping[str, Point], mood: Mood = MOODS["neutral"]
    ) -> tuple[Move, Source] | None:
        text = tidied(request)
        aim, move = aim_of(text, things), library_move(text, self._library)
        if not (aim or move) and "," in text:
            # Models list gestures, as in "nod, hand on heart".
            move = library_move(text.replace(",", " then "), self._library)
        # "Point at me" is the library's, but "look at me" is a look at the player.
        if aim and not (
            move and aim.thing == PLAYER and aim.verb == "point" and "self" in move.name
        ):
            move = aiming_move(aim, things) or move
        if move:
            return at_tempo(move, mood.tempo), "library"
        move = self._remembered.get(_key(request))
        return (move, "remembered") if move else None

    def fallback(self, request: str) -> Move:
        """Return the nearest gesture that can be made on the spot, or else a beat."""
        # To point at food is not to eat: with no place to aim at, the verb is what counts.
        if aim := aim_of(tidied(request), {}):
            return required_move(f"{aim.verb}-aside", self._library)
        asked = content(request)
        for gesture in self._library.search(request)[:5]:
            # Sharing only "hand" or "head" with a request does not make a gesture like it.
            related = content(" ".join([gesture.name, *gesture.tags])) & asked - _BODY_WORDS
            move = library_move(gesture.name, self._library)
            if related and move and not move.needs_legs:
                return move
        return required_move("beat", self._library)

    def invent(self, request: str) -> "asyncio.Task[Move] | None":
        """Start making a gesture, unless there is no animator or it has enough to do."""
        key = _key(request)
        if key not in self._making and self._animator and len(self._making) < _MOST_AT_ONCE:
            task = self._making[key] = asyncio.create_task(self._make(request, self._animator))
            task.add_done_callback(
                lambda done: (self._making.pop(key), done.cancelled() or done.exception())
            )
        return self._making.get(key)

    def stop_inventing(self) -> list["asyncio.Task[Move]"]:
        tasks = list(self._making.values())
        for task in tasks:
            task.cancel()
        return tasks

    async def _make(self, request: str, animator: Animator) -> Move:
        async with asyncio.timeout(_GIVE_UP_SECONDS):
            animation = await animator.animate_async(request)
        still = any(finding.kind == "still" for finding in animation.score.findings)
        if still or not animation.score.plausible or animation.clip().duration > LONGEST_MOVE:
            raise KinesicError(
                f"what the model wrote cannot be played ({animation.score.summary()})"
            )
        # The copy is without the frames that were scored.
        self.remember(move := Move(request, replace(animation.document)))
        if self._folder:
            try:
                await asyncio.to_thread(self._save, self._folder, move, animator.model.name)
            except KinesicError as error:
                _LOG.warning("A new gesture will play, but was not saved. %s", error)
        return move

    def _save(self, folder: Path, move: Move, author: str) -> None:
        words = split(move.name)
        gesture = {
            "description": f"Written by {author}.",
            "tags": ["invented"],
            "phrases": [" ".join(words)],
        }
        name = re.sub(r"[^\w-]", "", "-".join(words))[:60]
        write_whole(
            folder / f"invented-{name}.json", json.dumps(gesture | {"clip": move.document.data})
        )


_BODY_WORDS = content("hand hands arm arms head finger up down back forward on in open raise")


def _key(request: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in split(request) if content(word))
