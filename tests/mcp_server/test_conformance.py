"""The official suite, in the version that KINESIC_CONFORMANCE names. It needs Node 22."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from fnmatch import fnmatch

import pytest

from support.docs import text_of
from support.servers import running

VERSION = os.environ.get("KINESIC_CONFORMANCE")


@pytest.mark.skipif(not VERSION, reason="KINESIC_CONFORMANCE is not set: see docs/hosting.md")
def test_every_check_passes_or_is_explained_in_the_manual(tmp_path):
    with running("mcp", "--http") as url:
        suite = [shutil.which("npx"), "--yes", f"@modelcontextprotocol/conformance@{VERSION}"]
        suite += ["server", "--url", url, "--suite", "all", "--output-dir", tmp_path]
        done = subprocess.run(suite, capture_output=True, encoding="utf-8", timeout=600)
    checks = [
        (
            re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", path.parent.name),
            check["id"],
            check["status"],
        )
        for path in tmp_path.glob("*/checks.json")
        for check in json.loads(path.read_bytes())
    ]
    assert checks, done.stderr
    counts = Counter(status for *_, status in checks)
    print(dict(counts))

    section = text_of("hosting").partition("## Conformance")[2]
    excuses = re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))
    unmet = {
        (scenario, name): {e for e in excuses if fnmatch(scenario, e) or fnmatch(name, e)}
        for scenario, name, status in checks
        if status in ("FAILURE", "WARNING")
    }
    # A message that breaks the protocol's schema has no excuse, in any scenario.
    assert [check for check, why in unmet.items() if not why or "wire-schema" in check[1]] == []
    assert set().union(*unmet.values()) == set(excuses)
    assert f"{counts['SUCCESS']} checks pass" in section
