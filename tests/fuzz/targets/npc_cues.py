import json
import random

from kinesic.agents.npc.cues import Cue, CueReader
from kinesic.agents.npc.words import Transcript
from kinesic.motion.reasoning import ReasoningFilter


def seeds():
    lines = [
        "[gesture: wave twice] Hello there! It was [[Gesture=show size]] this big (or so).",
        'A <gesture name="wave"/> B <gesture>bow</gesture> C {gesture: nod} **[gesture: sigh]**',
        "[nods] Yes. *waves* 旅人。 [gesture: wave Well met.\n(gesture of peace) a[1] [gest",
        "<think>Hm.</think> *she nods* Yes (plus tax). (waves) สวัสดีครับ ห้อง 50 บาท नमस्ते।",
    ]
    return [line.encode() for line in lines]


def read(data, folder):
    """A model's line means the same in whatever pieces it comes."""
    text = data.decode(errors="replace")
    chance = random.Random(data)
    cuts = sorted(chance.choices(range(len(text) + 1), k=chance.randint(1, 8)))
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    whole, split, letters = heard([text]), heard(pieces), heard(text)
    reasoning = ReasoningFilter()
    reasoning.feed(text, last=True)
    assert whole == split == letters or reasoning.met_closing_alone


def heard(chunks):
    reader = CueReader(lambda words: words in ("nods", "waves"))
    transcript, cues = Transcript(0.0), []
    pieces = [piece for chunk in chunks for piece in reader.feed(chunk)]
    for piece in [*pieces, *reader.feed("", last=True)]:
        if isinstance(piece, Cue):
            cues.append((len(transcript.words), piece.request))
        else:
            json.dumps(transcript.add(piece, 0.0).to_json(), allow_nan=False)
    return transcript.text, transcript.words, transcript.times, cues
