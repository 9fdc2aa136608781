"""The reasoning that some models write into their text, which is no part of their answer.

It stands between tags such as `<think>` and `</think>`. Where the prompt's template wrote the
opening tag, the text has only the closing one, and all that comes before it is reasoning.
"""

import re
from collections.abc import Iterable, Iterator

_NAME = r"(?:\w{1,8}:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|analysis)"
# Only in capitals is [THINK] a tag: [think] asks for a gesture.
_OPENING = rf"[<◁]{_NAME}[>▷]|(?-i:\[THINK\])|<\|(?:begin_of|start)_{_NAME}\|>"
_CLOSING = rf"[<◁]/{_NAME}[>▷]|(?-i:\[/THINK\])|<\|end(?:_of)?_{_NAME}\|>"
_AROUND_ANSWER = r"</?answer>|<\|(?:message|return|\w{3,8}_(?:solution|response))\|>"
TAG = re.compile(
    rf"(?P<opening>{_OPENING}|<\|channel\|>analysis|<\|channel>thought)"
    rf"|(?P<closing>{_CLOSING}|<\|channel\|>final|<channel\|>)|{_AROUND_ANSWER}",
    re.IGNORECASE,
)
_START_OF_TAG = re.compile(r"(?:(?i:<\|channel\|?>)\w{0,8}|[<◁][\w|/:]{0,32}|\[/?[A-Z]{0,5})\Z")
_OWN_NAME = re.compile(r"reasoning|reflection|scratchpad|analysis(?=>)")


def answer_spans(text: str, tags: Iterable[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """Yield where each stretch of the answer starts and ends, given the text's `TAG`s."""
    spans: list[tuple[int, int]] = []
    start, inside = 0, None
    for tag in tags:
        if inside is None and tag["closing"]:
            spans.clear()
        elif inside is None:
            spans.append((start, tag.start()))
        start, inside = tag.end(), _after(tag, inside)
    yield from spans if inside is not None else [*spans, (start, len(text))]


def without_reasoning(text: str) -> str:
    """Return the answer in a whole text."""
    return ReasoningFilter().feed(text, last=True)


class ReasoningFilter:
    """Passes on the answer in a stream of text.

    Reasoning with no opening tag is known only at its end, too late for earlier chunks. If the
    stream `starts_inside` reasoning, all is held until the closing tag, or the stream's end.
    """

    def __init__(self, starts_inside: bool = False) -> None:
        self.met_closing_alone = False
        self.leaked = False
        """Whether some of what was passed on proved to be reasoning."""
        self._waiting = starts_inside
        self._inside: str | None = None
        self._held = self._answer = ""
        self._passed_words = self._after_tag = False
        self._after_space = True

    def feed(self, chunk: str, *, last: bool = False) -> str:
        text = self._held + chunk
        unsure = None if last else _START_OF_TAG.search(text)
        text, self._held = (text[: unsure.start()], unsure[0]) if unsure else (text, "")
        start = 0
        for tag in TAG.finditer(text):
            self._keep(text[start : tag.start()])
            if tag["closing"]:
                self._waiting = False
                if self._inside is None:
                    self.met_closing_alone, self.leaked = True, self._passed_words
                    self._answer, self._after_space = "", not self._passed_words
            start, self._inside, self._after_tag = tag.end(), _after(tag, self._inside), True
        self._keep(text[start:])
        if self._waiting and not last:
            return ""
        answer, self._answer = self._answer, ""
        self._passed_words |= bool(answer.strip())
        return answer

    def _keep(self, text: str) -> None:
        if self._after_tag and self._after_space:
            text = text.lstrip()
        if text and self._inside is None:
            self._answer += text
            self._after_tag, self._after_space = False, text[-1].isspace()


def _after(tag: re.Match[str], inside: str | None) -> str | None:
    """Return the name of the block that is open after a tag. One block may hold another."""
    own = _OWN_NAME.search(tag[0].lower())
    name = own[0] if own else "think"
    if inside is None:
        return name if tag["opening"] else None
    return None if tag["closing"] and name == inside else inside
