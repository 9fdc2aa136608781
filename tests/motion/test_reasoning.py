import pytest

from kinesic.motion.reasoning import ReasoningFilter, without_reasoning

TAGS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<think>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]


def streamed(text, starts_inside=False):
    reasoning = ReasoningFilter(starts_inside)
    return "".join(map(reasoning.feed, text)) + reasoning.feed("", last=True)


@pytest.mark.parametrize(("opening", "closing"), TAGS)
def test_each_spelling_is_dropped_with_or_without_its_opening_tag(opening, closing):
    text = f"\nIt is under the mat.\n{closing}\n\nNo idea."
    assert without_reasoning(opening + text) == streamed(opening + text) == "No idea."
    assert without_reasoning(text) == streamed(text, starts_inside=True) == "No idea."
    assert streamed(f"{opening}It is under the") == ""


def test_a_block_inside_another_does_not_end_it():
    assert streamed("<thinking><reflection>A</reflection> B</thinking>C") == "C"


@pytest.mark.parametrize("starts_inside", [False, True])
def test_other_text_is_left_as_it_is(starts_inside):
    text = " I think <b>so</b>, [think] 1 < 2 <thinker> [THIN <thi"
    assert streamed(text, starts_inside) == text
