"""The manual's commands that their pages' own tests run. test_commands.py runs all the others.

witness.py holds those tests to this table.
"""

import re
from functools import cache

from support.docs import commands_in, text_of

OURS = "kinesic |evals "
ELSEWHERE = {
    "test_contributing.py": {
        "test_a_format_a_check_a_gesture_a_prompt_and_a_task_can_be_added": (
            "contributing",
            "(?!kinesic perform)",
        ),
    },
    "evals/test_manual.py": {
        "test_evaluations": ("evals", "evals (?!.*(hard|--scheduler))"),
        "test_the_stored_answers_to_hard_tasks_score_as_the_page_says": ("evals", "evals .*hard"),
        "test_a_cluster": ("evals", "dask |evals .*--scheduler"),
        "test_statistics": ("statistics", OURS),
        "test_transitions": ("transitions", OURS),
    },
    "evals/dialogue/test_dialogue_runs.py": {"test_the_manual": ("dialogue", OURS)},
    "hosting/test_replicas.py": {
        "test_the_calls_with_curl": ("hosting", "kinesic .*--port|auth=|.*curl ")
    },
    "hosting/test_workers.py": {
        "test_new_scenes_that_come_at_once_are_spread": ("hosting", "kinesic .*--workers")
    },
    "motion/files/test_pages.py": {
        f"test_{page}": (page, OURS) for page in ("importing", "characters", "engines", "faces")
    },
    "skinning/test_manual.py": {
        "test_the_commands_and_examples_run": ("skinning", "kinesic (?!skin-dataset|skin-train)"),
        "test_the_benchmark_runs": ("skinning", "python benchmarks/skinning.py"),
    },
    "skinning/test_appendages.py": {
        "test_a_welded_tail_and_tall_wings_get_chains_and_leave_the_body_alone": (
            "appendages",
            "kinesic skin (?!.*--creature)",
        ),
        "test_a_creature_is_refused_without_the_flag_and_rigged_with_it": (
            "appendages",
            "kinesic skin .*--creature",
        ),
    },
    "skinning/test_training.py": {
        "test_both_networks_learn_resume_and_skin_a_mesh": ("skinning", "kinesic .* bodies"),
        "test_the_skeleton_modules_learn_resume_and_are_reinforced": (
            "appendages",
            "kinesic .* bodies",
        ),
    },
}
"""By file and test: a page, and how those commands in its blocks begin that the test runs."""


def given(page, pattern):
    found = commands_in(text_of(page))
    return [text for text, is_inline in found if not is_inline and re.match(pattern, text)]


@cache
def run_elsewhere():
    return {text for tests in ELSEWHERE.values() for row in tests.values() for text in given(*row)}


def was_run(command, lines):
    """Say whether a line has a command's arguments in order. It may add some, or move a port."""

    def terms(text):
        return re.findall(r"[\w-]+", re.sub(r"\b\d{4,5}\b", "PORT", text))

    def holds(line):
        rest = iter(terms(line))
        return all(term in rest for term in terms(command)[1:])

    return any(map(holds, lines))
