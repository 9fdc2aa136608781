"""Marked conversations, for checking that nothing crosses between many that run at once.

Whatever belongs to a conversation holds its mark. So no request to the model, and no answer to a
client, may hold any other. `timings` gathers lists of seconds, by what took them.
"""

import json
import random
import re
import time

from kinesic.motion.library import Library
from kinesic.motion.library.edits import retimed
from support.clips import NOD
from support.model_streams import Stream

_MARK = re.compile(r"mark\d+x")
_GESTURES = {g.name: g for g in Library([]) if "idle" not in g.tags}
_LINE = "[gesture: {}] Well {}, that is a long story, my friend, and [gesture: {}] I shall tell it."


def marks_in(text):
    return set(_MARK.findall(text))


def marked_model(first_word=0.0, each_word=0.0):
    """Return a script that answers with the player's words, and fails if it is sent two marks."""

    def answer(request):
        marks, said = marks_in(json.dumps(request.body)), request.messages[-1].text
        assert len(marks) == 1, f"the model was sent {marks}"
        if request.schema:
            return json.dumps(NOD | {"name": marks.pop()})
        turns = [int(turn.text.split()[-1]) for turn in request.messages if turn.role == "user"]
        assert turns == list(range(turns[0], turns[-1] + 1)), f"the history has turns {turns}"
        chance, mark = random.Random(said), marks.pop()
        first, second = chance.sample(sorted(_GESTURES), 2)
        # One cue in ten aims at a thing, and one in twenty is for a gesture that must be written.
        unusual = [f"point at {mark}", f"point at {mark}", f"polish the {mark}"]
        second = chance.choice([*unusual, *[second] * 7])
        words = re.findall(r"(?:\[.*?\] )?\S+ ?", _LINE.format(first, said, second))
        return Stream([first_word, *(piece for word in words for piece in (word, each_word))])

    return answer


class Player:
    """Talks with one character through the engine routes. `http` is an `AsyncClient`."""

    def __init__(self, http, number, timings):
        self._http, self._mark, self._timings = http, f"mark{number}x", timings
        self._path, self._turns = "", 0

    async def arrive(self):
        about = {"persona": f"The keeper of {self._mark}.", "things": {self._mark: [2, 1, 3]}}
        self._path = f"/npcs/{(await self._post('/npcs', about))['id']}"

    async def talk(self):
        """Take one turn, and return the seconds that its answer lasts."""
        self._turns += 1
        said, started = f"{self._mark} number {self._turns}", time.perf_counter()
        firsts, last = {}, "{}"
        async with self._http.stream("POST", f"{self._path}/turns", json={"text": said}) as answer:
            answer.raise_for_status()
            async for line in answer.aiter_lines():
                if line.startswith("event: "):
                    # Motion that comes before the first gesture is only thinking.
                    if (kind := line.removeprefix("event: ")) != "motion" or "gesture" in firsts:
                        firsts.setdefault(kind, time.perf_counter() - started)
                elif line.startswith("data: "):
                    last = line.removeprefix("data: ")
                    assert marks_in(last) <= {self._mark}, f"{said} got {line[:300]}"
        done = json.loads(last)
        assert done["type"] == "done" and f"Well {said}," in done["text"], f"{said} got {done}"
        for kind in firsts.keys() & {"speech", "gesture", "motion"}:
            self._timings[f"first {kind}"].append(firsts[kind])
        return done["end"] - done["start"]

    async def interrupt(self):
        started = time.perf_counter()
        await self._post(f"{self._path}/interrupt", {})
        self._timings["interrupt"].append(time.perf_counter() - started)

    async def _post(self, path, body):
        answer = (await self._http.post(path, json=body)).raise_for_status()
        assert marks_in(answer.text) <= {self._mark}
        return answer.json()


class Author:
    """Writes, corrects and fetches clips through an MCP client."""

    def __init__(self, client, number, timings):
        self._client, self._mark, self._timings = client, f"mark{number}x", timings
        self._chance = random.Random(number)

    async def work(self):
        """Go through one clip's calls, and yield after each."""
        gesture = _GESTURES[self._chance.choice(sorted(_GESTURES))]
        clip = retimed(gesture.written, self._chance.uniform(0.8, 1)) | {"name": self._mark}
        first = await self._call("score_clip", clip=clip)
        yield
        name = f"{self._mark} corrected"
        second = await self._call("score_clip", clip=first["clip_id"], changes={"name": name})
        yield
        looking = self._chance.choice(["describe_clip"] * 3 + ["preview_clip"])
        assert (await self._call(looking, clip=second["clip_id"]))["duration"] == clip["duration"]
        yield
        fetched = (await self._call("export_clip", clip=second["clip_id"]))["clip"]
        assert fetched == clip | {"name": name}, f"{self._mark} got {fetched['name']}"
        yield

    async def _call(self, tool, **arguments):
        started = time.perf_counter()
        result = await self._client.call_tool(tool, arguments)
        self._timings[tool].append(time.perf_counter() - started)
        assert not result.is_error, result.content[0].text
        assert marks_in(result.content[0].text) <= {self._mark}
        return result.structured_content
