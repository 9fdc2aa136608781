import pytest

from kinesic.motion import KinesicError, parse, score
from kinesic.motion.formats.registry import FORMATS
from kinesic.motion.intent import parse_expectations
from kinesic.prompts import VARIANTS, render_part, render_prompt
from kinesic.prompts.render import facts_of


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_names_every_joint_of_every_format(variant, format):
    prompt = render_prompt("wave {{ 1 + 1 }}", format, variant)
    assert prompt.user == "wave {{ 1 + 1 }}"
    assert prompt.json_only == (variant != "plan-first")
    for joint in facts_of(format).joints:
        assert joint.name.replace("left_", "SIDE_").replace("right_", "SIDE_") in prompt.system


@pytest.mark.parametrize("format", FORMATS)
def test_the_clips_that_a_prompt_shows_are_sound(format):
    facts = facts_of(format)
    for text in (facts.template, *facts.examples.values()):
        document = parse(text)
        assert (document.format, document.problems, score(document).findings) == (format, (), ())


def test_the_examples_of_expectations_can_be_read():
    assert len(parse_expectations(render_part("expectations").partition("Examples:")[2])) == 3


def test_a_users_file_is_the_system_prompt_unless_it_places_the_request(tmp_path):
    plain, placing = tmp_path / "plain.txt", tmp_path / "placing.jinja"
    plain.write_text('Write {{ format }}.\n{% include "parts/ranges.jinja" %}', "utf-16")
    placing.write_text("Animate: {{ request }}")
    assert render_prompt("bow", "tokens", str(plain)).system.startswith("Write tokens.\nEach joint")
    prompt = render_prompt("{{ bow }}", "tokens", str(placing))
    assert (prompt.system, prompt.user) == ("", "Animate: {{ bow }}")


@pytest.mark.parametrize(
    "source",
    [
        *("{{ reqest }}", "{% if %}", "{{ facts.__class__.__mro__ }}", "{{ '{a}'.format() }}"),
        *("{{ 9 ** 999999999 }}", "{{ 'a' * 10 ** 11 }}", "{{ 10 ** 11 * [0] }}"),
    ],
)
def test_a_broken_template_is_explained(tmp_path, source):
    (tmp_path / "own.jinja").write_text(source)
    with pytest.raises(KinesicError, match="not a sound Jinja template"):
        render_prompt("bow", variant=str(tmp_path / "own.jinja"))


def test_an_empty_prompt_is_not_paid_for(tmp_path):
    (tmp_path / "own.jinja").write_text("{# To do. #}\n")
    with pytest.raises(KinesicError, match="comes to 0 characters"):
        render_prompt("bow", variant=str(tmp_path / "own.jinja"))


def test_an_unknown_variant_names_the_nearest():
    with pytest.raises(KinesicError, match='"plan-first"'):
        render_prompt("bow", variant="planfirst")
