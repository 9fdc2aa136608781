from kinesic.prompts import render_prompt

TEMPLATE = """{% set plans_in_words = true %}{% macro rule(n) %}{{ "-" * n }}{% endmacro %}
Write {{ format }}. {% raw %}{"a": {}}{% endraw %} {{ rule(2 ** 3) }}
{% for joint in facts.joints[:3] %}{{ joint.name | upper }} {{ joint.position[1] | g }}
{% endfor %}
"""


def seeds():
    return [TEMPLATE.encode(), b'{% include "parts/hierarchy.jinja" %}\r\nDo: {{ request }}']


def read(data, folder):
    (folder / "prompt.jinja").write_bytes(data)
    prompt = render_prompt("Wave.", variant=str(folder / "prompt.jinja"))
    assert prompt.user
