"""Whether a small local model can play an NPC with our prompt: does it speak, and do its cues play?

python benchmarks/small_model.py http://127.0.0.1:18750/v1 [CONVERSATIONS]
"""

import sys

from kinesic.agents import Settings, load_model
from kinesic.agents.npc import Actor, Npc

PERSONAS = [
    "Mara, a tired innkeeper in a mountain village.",
    "Brann, a proud smith who distrusts strangers.",
    "Pip, a cheerful girl who sells apples by the road.",
]
PLAYER = [
    "Hello there!",
    "Where is the door?",
    "Do you have anything to eat?",
    "I have no money. Can I pay you next week?",
    "What happened to the old bridge?",
    "Your brother is dead. I am sorry.",
    "Is there water in the well?",
    "Are you afraid of the wolves?",
    "Thank you for your help.",
    "Goodbye.",
]
THINGS = {"door": (3, 1.2, 1), "well": (-4, 0.5, 3)}


def main(base_url: str, conversations: int) -> None:
    model = load_model("openai:local", Settings(base_url=base_url, max_tokens=120, timeout=900))
    good, personas = 0, PERSONAS[:conversations]
    for persona in personas:
        # With no animator a cue plays only if it is understood, and is not merely stood in for.
        npc = Npc(persona, model, actor=Actor(things=THINGS, clock=lambda: 0.0))
        for message in PLAYER:
            line = npc.reply_whole(message)
            played = [g.cue for g in line.gestures if g.cue and g.source == "library"]
            good += (passed := len(line.text.split()) > 1 and bool(played))
            print(
                f"{'ok ' if passed else 'BAD'} {message} -> {line.text!r} {played}",
                *line.notes,
                flush=True,
            )
    print(f"{good} of {len(personas) * len(PLAYER)} turns had speech, and a cue that played")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else len(PERSONAS))
