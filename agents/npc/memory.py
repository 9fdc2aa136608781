"""`Memory`: what has been said to a character, and what it did and said in answer."""

from collections import deque
from dataclasses import dataclass, field

from ..models import Message
from ..models.base import ToolCall
from .turn import Turn

_MOST_CHARACTERS, _MOST_OVERHEARD, _LONGEST_OVERHEARD = 16_000, 6, 500


@dataclass(frozen=True)
class Deed:
    """A tool that was called, with its arguments and its result as text."""

    tool: str
    arguments: str
    result: str


@dataclass(eq=False)
class Exchange:
    said: str
    turn: Turn | str
    """The last turn is kept as such, since an interruption may yet shorten what was heard of it."""
    deeds: list[Deed] = field(default_factory=list[Deed])

    @property
    def answer(self) -> str:
        return self.answer_by(None)

    def answer_by(self, time: float | None) -> str:
        return self.turn if isinstance(self.turn, str) else self.turn.script(time)


class Memory:
    def __init__(self, most: int) -> None:
        self.exchanges: deque[Exchange] = deque(maxlen=most)
        self.overheard: deque[str] = deque(maxlen=_MOST_OVERHEARD if most else 0)
        """What has been said around it since it was last spoken to."""

    def overhear(self, speaker: str, text: str) -> None:
        if text := " ".join(text.split())[:_LONGEST_OVERHEARD]:
            self.overheard.append(f"({speaker} said: {text})")

    def with_overheard(self, message: str) -> str:
        return "\n".join([*self.overheard, message])

    def keep(self, exchange: Exchange) -> None:
        if exchange not in self.exchanges:
            if self.exchanges:  # It is over, so its words are all that need be kept.
                self.exchanges[-1].turn = self.exchanges[-1].answer
            self.exchanges.append(exchange)
            self.overheard.clear()

    def messages(self, *, with_deeds: bool) -> list[Message]:
        """Return as many of the last exchanges as there is room for."""
        history: list[Message] = []
        room = _MOST_CHARACTERS
        for age, exchange in enumerate(reversed(self.exchanges)):
            own = [Message("user", exchange.said)]
            for number, deed in enumerate(exchange.deeds if with_deeds else ()):
                # Mistral takes only ids of nine letters and digits.
                call = ToolCall(f"c{age:04}n{number:03}", deed.tool, deed.arguments)
                own += (
                    Message("assistant", "", (call,)),
                    Message("tool", deed.result, call_id=call.id),
                )
            own.append(Message("assistant", exchange.answer))
            room -= sum(len(m.text) + sum(len(call.arguments) for call in m.calls) for m in own)
            if room < 0:
                break
            history[:0] = own
        return history
