"""Marked conversations, for checking that nothing crosses between many that run at once.

Whatever belongs to a conversation holds its mark. So no request to the model, and no answer to a
client, may hold any other. `timings` gathers lists of seconds, by what took them.
"""

import asyncio
import json
import math
import random
import re
import struct
import time

from kinesic.motion.library import Library
from kinesic.motion.library.edits import retimed
from support.clips import NOD
from support.model_streams import Stream
from support.wire_client import FPS

_MARK = re.compile(r"mark\d+x")
_GESTURES = {g.name: g for g in Library([]) if "idle" not in g.tags}
_LINE = "[gesture: {}] Well {}, that is a long story, my friend, and [gesture: {}] I shall tell it."
NAMES = "Mara", "Tomas", "Ilse", "Osric", "Nadia", "Piran", "Edda", "Corin"


def marks_in(text):
    return set(_MARK.findall(text))


def marked_model(first_word=0.0, each_word=0.0, gestures=_GESTURES):
    """Return a script that answers with the player's words, and fails if it is sent two marks.

    Its cues are among the names in `gestures`.
    """
    cues = sorted(_GESTURES.keys() & set(gestures))

    def answer(request):
        marks = marks_in(json.dumps(request.body))
        assert len(marks) == 1, f"the model was sent {marks}"
        if request.schema:
            return json.dumps(NOD | {"name": marks.pop()})
        # In a scene, what the character has overheard comes first.
        heard = [turn.text.splitlines()[-1] for turn in request.messages if turn.role == "user"]
        said, (address, _, last) = heard[-1], heard[-1].rpartition(" ")
        in_order = [f"{address} {int(last) - age}" for age in reversed(range(len(heard)))]
        assert heard == in_order, f"the history has {heard}"
        chance, mark = random.Random(said), marks.pop()
        first, second = chance.sample(cues, 2)
        # One cue in ten aims at a thing, and one in twenty is for a gesture that must be written.
        unusual = [f"point at {mark}", f"point at {mark}", f"polish the {mark}"]
        second = chance.choice([*unusual, *[second] * 7])
        words = re.findall(r"(?:\[.*?\] )?\S+ ?", _LINE.format(first, said, second))
        return Stream([first_word, *(piece for word in words for piece in (word, each_word))])

    return answer


class _Answer:
    """Times one answer. Its first motion is the first frames that have its opening gesture."""

    def __init__(self, said, timings):
        self.said, self._timings, self._began = said, timings, time.perf_counter()
        self._gesture = self._speech = None
        self._changes, self._moved = 0, None
        self._is_timed = self._is_done = False

    def hear(self, event):
        if event["type"] == "speech" and not self._speech:
            self._speech = event
            self._timings["first speech"].append(time.perf_counter() - self._began)
        elif event["type"] == "gesture" and event["word"] == 0:
            self._gesture = self._gesture or event
        elif event["type"] == "done":
            self._is_done, self._is_timed = True, self._moved is not None

    def see(self, start, *, in_order):
        """Take note of frames that replace others from `start` on.

        Unless frames come `in_order` with events, the first may be of thinking, though they follow
        the gesture's event. If they begin before the first word, they count only if no others come
        before the answer is done.
        """
        self._changes += 1
        if self._gesture and not self._is_timed:
            self._moved = time.perf_counter() - self._began
            word = self._speech["time"] if self._speech else self._gesture["start"]
            may_be_thinking = self._changes == 1 and start < word - 1 / FPS
            self._is_timed = in_order or self._is_done or not may_be_thinking

    def seconds_of_speech(self, done):
        assert done["type"] == "done", f"{self.said} got {done}"
        assert f"Well {self.said}," in done["text"], f"{self.said} got {done}"
        times = done["word_times"]
        return (times[-1] - times[0]) * len(times) / (len(times) - 1)

    def end(self, is_seen=True):
        if self._gesture and is_seen:
            self._timings["first motion"].append(self._moved or time.perf_counter() - self._began)


class Player:
    """Talks with one character through the engine routes. `http` is an `AsyncClient`."""

    def __init__(self, http, number, timings):
        self._http, self._mark, self._timings = http, f"mark{number}x", timings
        self._path, self._turns = "", 0

    async def arrive(self, **more):
        about = {"persona": f"The keeper of {self._mark}.", "things": {self._mark: [2, 1, 3]}}
        self._path = f"/npcs/{json.loads(await self._post('/npcs', about | more))['id']}"

    async def talk(self):
        """Take one turn, and return the seconds that its words last."""
        self._turns += 1
        answer, rest = _Answer(f"{self._mark} {NAMES[0]} {self._turns}", self._timings), b""
        last, turn = {"type": "nothing"}, {"text": answer.said}
        async with self._http.stream("POST", f"{self._path}/turns", json=turn) as response:
            async for chunk in response.raise_for_status().aiter_raw():
                *messages, rest = (rest + chunk).split(b"\n\n")
                for message in messages:
                    if message.startswith(b"event: motion"):
                        answer.see(0.0, in_order=True)
                    elif data := message.partition(b"data: ")[2].decode():
                        assert marks_in(data) <= {self._mark}, f"{answer.said} got {data}"
                        answer.hear(last := json.loads(data))
        answer.end()
        return answer.seconds_of_speech(last)

    async def interrupt(self):
        started = time.perf_counter()
        await self._post(f"{self._path}/interrupt", {})
        self._timings["interrupt"].append(time.perf_counter() - started)

    async def _post(self, path, body):
        text = (await self._http.post(path, json=body)).raise_for_status().text
        assert marks_in(text) <= {self._mark}
        return text


class ScenePlayer:
    """Talks with the actors of one scene, and reads only the headers of their frames.

    `read` must be running. `timings["out of frames"]` gets each time for which an actor had none.
    """

    def __init__(self, socket, number, timings, detail="full"):
        self._detail = detail
        self._socket, self._mark, self._timings = socket, f"mark{number}x", timings
        self._names, self._frames_end, self._turns, self._answers = {}, {}, {}, {}
        self._awaited, self._asked, self._ahead = {}, 0, -math.inf

    async def arrive(self, characters):
        await self._ask("open")
        await self._ask("place", name=self._mark, place=[2, 1, 3])
        for index, (name, character) in enumerate(zip(NAMES, characters, strict=False)):
            about = {"persona": f"The keeper of {self._mark}.", "place": [2 * index - 3, 0, 0]}
            await self._ask("add", actor=name, character=character, detail=self._detail, **about)

    async def talk(self, name):
        """Take one turn, and return the seconds that its words last."""
        self._end_answer(name)
        self._turns[name] = self._turns.get(name, 0) + 1
        answer = _Answer(f"{self._mark} {name} {self._turns[name]}", self._timings)
        self._answers[name], done = answer, self._expect(name)
        await self._socket.send(json.dumps({"type": "tell", "actor": name, "text": answer.said}))
        return answer.seconds_of_speech(await done)

    async def interrupt(self, name):
        self._end_answer(name)
        started = time.perf_counter()
        await self._ask("interrupt", actor=name)
        self._timings["interrupt"].append(time.perf_counter() - started)

    def leave(self):
        for number, name in self._names.items():
            self._end_answer(name)
            self._check_frames(number)

    async def read(self):
        async for message in self._socket:
            if isinstance(message, bytes):
                self._see(*struct.unpack_from("<HIH", message, 1))
            else:
                assert marks_in(message) <= {self._mark}, f"{self._mark} got {message[:300]}"
                self._hear(json.loads(message))
        raise ConnectionError(f"{self._mark} was closed with {self._socket.close_code}")

    def _see(self, number, first, count):
        self._check_frames(number)
        answer = self._answers.get(self._names[number])
        ends = self._frames_end.get(number, 0)
        # Frames that only add to those that are still to play are nothing new.
        if answer and (first / FPS <= ends or ends < time.monotonic() + self._ahead):
            answer.see(first / FPS, in_order=False)
        self._frames_end[number] = (first + count - 1) / FPS

    def _hear(self, message):
        kind, name = message["type"], message.get("actor")
        assert kind != "error", message
        if kind in ("scene", "clock"):
            # The reading that was least long on its way is the truest.
            self._ahead = max(self._ahead, message["time"] - time.monotonic())
        elif kind == "actor":
            self._names[message["number"]] = name
        elif name in self._answers:
            self._answers[name].hear(message)
        if kind in ("ok", "done"):
            self._awaited.pop(message["id"] if kind == "ok" else name).set_result(message)

    def _check_frames(self, number):
        if (lack := time.monotonic() + self._ahead - self._frames_end.get(number, math.inf)) > 0:
            self._timings["out of frames"].append(lack)

    def _end_answer(self, name):
        if answer := self._answers.pop(name, None):
            answer.end(is_seen=self._detail != "hidden")

    def _expect(self, key):
        self._awaited[key] = asyncio.get_running_loop().create_future()
        return self._awaited[key]

    async def _ask(self, kind, **fields):
        self._asked += 1
        taken = self._expect(self._asked)
        await self._socket.send(json.dumps({"type": kind, "id": self._asked, **fields}))
        await taken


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
