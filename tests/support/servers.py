"""Running the `kinesic` command's servers as users do."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

KINESIC = [sys.executable, "-m", "kinesic.cli"]


@contextmanager
def running(*arguments, **variables):
    """Start a server on a free loopback port, and yield the URL that it announces."""
    command = [*KINESIC, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | variables
    ) as server:
        try:
            announcement = server.stderr.readline()
            url = re.search(r"http://[^\s,]+", announcement)
            assert url, announcement + server.stderr.read()
            yield url[0]
        finally:
            server.terminate()
            assert "Traceback" not in server.communicate(timeout=30)[1]
