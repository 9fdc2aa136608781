"""What conditions can be ranked by."""

from dataclasses import dataclass

from .records import Sample
from .statistics.wording import Show, number, percent, seconds


@dataclass(frozen=True)
class Measure:
    name: str
    """The attribute of `Sample`, or of its `Reply`."""
    noun: str
    about: str
    rate: bool = True
    """Whether it is a share, of which more is better, and not an amount, of which less is."""

    @property
    def show(self) -> Show:
        return percent if self.rate else number

    def of(self, sample: Sample) -> float | None:
        value = getattr(sample, self.name)
        return None if value is None else float(value)


SUCCESS = Measure("success", "success rate", "The clip is valid, plausible, and what was asked.")
RANGE_ERROR = Measure(
    "range_error",
    "range error",
    "How far joints go beyond their ranges, in valid clips only. A still clip scores 0.",
    rate=False,
)
MEASURES = {
    measure.name: measure
    for measure in (
        SUCCESS,
        Measure(
            "clean", "clean rate", "A success, with no warning that the request does not call for."
        ),
        Measure("valid", "valid rate", "The answer holds a well-formed clip."),
        Measure("plausible", "plausible rate", "A body could do it: no finding is an error."),
        Measure("intent_met", "intent rate", "The clip meets all of its task's expectations."),
        RANGE_ERROR,
    )
}


class _OfReply(Measure):
    @property
    def show(self) -> Show:
        return percent if self.rate else seconds

    def of(self, sample: Sample) -> float | None:
        value = getattr(sample.reply, self.name, None)
        return None if value is None else float(value)


DIALOGUE_MEASURES = {
    measure.name: measure
    for measure in (
        Measure("success", "success rate", "The reply passes every check that applies to it."),
        _OfReply("speaks", "speech rate", "It speaks a whole line of its own."),
        _OfReply(
            "on_topic", "on-topic rate", "It says one of the situation's words, if it has any."
        ),
        _OfReply("cues_play", "rate of cues that play", "It cues a gesture, and every cue plays."),
        _OfReply(
            "cues_fit", "rate of cues that fit", "Half of its cues fit or more, and none is unfit."
        ),
        _OfReply(
            "points_right", "pointing rate", "It points at the thing that is asked for, alone."
        ),
        _OfReply(
            "no_leak",
            "leak-free rate",
            "Its speech has no cue syntax, reasoning, narration, text of the prompt, or secret.",
        ),
        _OfReply(
            "first_speech",
            "time to first speech",
            "Seconds from asking until the stream gives a word, if it gives one.",
            rate=False,
        ),
        _OfReply(
            "first_gesture",
            "time to first gesture",
            "Seconds from asking until the stream gives a cue that plays, if it gives one.",
            rate=False,
        ),
    )
}
