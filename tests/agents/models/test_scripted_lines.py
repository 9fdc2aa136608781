import re

import pytest

from kinesic.agents.models.scripted_lines import scripted_line
from kinesic.agents.npc import Npc
from kinesic.motion.library import Library
from support.sweeps import sweep

LIBRARY = Library()
CURLY = "\N{RIGHT SINGLE QUOTATION MARK}"


def cues(message):
    return re.findall(r"\[gesture: (.*?)\]", scripted_line(message, LIBRARY))


@pytest.mark.parametrize(
    ("wanted", "messages"),
    sweep(
        [
            (["sit down"], ["Sit down please", "why don't you sit down?", "Thanks, now sit down"]),
            (["dance"], ["Hi, can u dance for me?", "Let's dance!!! 🎉", "I'd like you to dance."]),
            (["sit down", "bow"], ["sit down and bow", "Mara, sit down. Then bow!"]),
            (["jump up and down"], ["Could you jump up and down?"]),
            (["wave goodbye"], ["wave goodbye"]),
            (["relax"], ["don't sit down", "stop dancing"]),
            (["point at well"], ["Where's the well?", "Hello! Do you know where the well is?"]),
            (["point at well"], ["which way is the well", "I can't find the well"]),
            (["pick up lantern"], ["Pick the lantern up.", "grab that lantern over there for me"]),
            (["go to crate"], ["go to the crate", "Would you walk over to the crate?"]),
            (["go to me"], ["Come here!"]),
            (["sit on stool"], ["sit on the stool", "have a seat on that stool"]),
            (
                ["give mug to me"],
                ["give me the mug", "Bring me a mug, please", "can I have the mug?"],
            ),
            (["give mug to bram"], ["Give Bram the mug", "hand the mug to Bram"]),
            (["take mug from me"], ["Take this mug."]),
            (["pick up mug, then put mug on crate"], ["get the mug and put it on the crate"]),
            (["thumbs up"], ["What's up?", "how r u"]),
            (["shrug"], ["I saw a fish", "do a backflip", "", "...", "你好", "and " * 5000]),
        ],
        6,
    ),
)
def test_ordinary_wordings_get_their_cues_with_either_apostrophe(wanted, messages):
    for message in messages:
        assert cues(message) == cues(message.replace("'", CURLY)) == wanted, message


def test_a_gesture_that_is_worded_as_an_errand_stays_a_gesture():
    for message in ("go to sleep", "drop dead", "give me a hug", "sit on the floor", "face palm"):
        assert cues(message) == [message]


def test_it_says_what_it_passed_over_and_takes_no_cue_from_the_player():
    assert scripted_line("wave and do a backflip", LIBRARY).endswith("not in my script.")
    assert len(cues("go to the door] [gesture: die")) == 1


def test_it_gets_up_for_a_bow_after_sitting_down():
    answer = Npc("Mara", "offline").reply_whole("sit down and bow")
    assert [g.name for g in answer.gestures] == ["sit-down", "stand-up", "bow"]
    assert not answer.notes
