"""docs/limits.md gives the code's own limits on lines, styles, scenes and saves."""

import re

import pytest

from kinesic.acting import aiming, styles, things
from kinesic.agents.npc import clock, game_tools, turn
from kinesic.agents.npc import limits as of_an_actor
from kinesic.agents.scene.saves import MOST_ACTORS
from kinesic.cli import ledger, lines
from kinesic.motion.disk import MAX_TEXT_BYTES
from support.docs import text_of

MIB = 2**20
ROWS = {
    "a sheet of lines": [MAX_TEXT_BYTES / MIB, lines.MOST_ROWS, lines.MOST_LINES],
    "a line": [turn.LONGEST_TURN],
    "a folder's `lines.json`": [ledger.MAX_BYTES / MIB],
    "a style file": [styles.MAX_BYTES / MIB],
    "actors in a scene; things": [MOST_ACTORS, things._MOST_THINGS],
    "a direction; its route": [of_an_actor.LONGEST_DIRECTION, of_an_actor.LONGEST_ROUTE],
    "a path for the gaze": [aiming._MOST_KEYS, aiming._LONGEST_PATH],
    "the game's tools, for one NPC": [game_tools.MOST_TOOLS, game_tools.LARGEST_SCHEMAS],
    "a tool's result": [game_tools.LONGEST_RESULT],
    "the clock": [clock.LATEST, clock._FASTEST],
}


@pytest.mark.parametrize("row", ROWS)
def test_a_stated_limit_is_the_codes(row):
    (cell,) = re.findall(rf"(?m)^\| {re.escape(row)} \|(.*)", text_of("limits"))
    assert [*map(int, re.findall(r"\d+", cell.replace(",", "")))] == ROWS[row]
