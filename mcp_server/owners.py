"""Ids, and which of a server's workers has what.

An id is `KIND_SECRET`, or `KIND_REPLICA_SECRET`. The secret is also the key to its worker.
"""

import re
import secrets
from typing import TYPE_CHECKING, Literal

from ..motion.errors import KinesicError, quote

if TYPE_CHECKING:
    from ..hosting.peers import Peers

COUNTED = CHARACTERS, SCENES, SOCKETS = "characters", "scenes", "sockets"
"""What has a limit for the whole server. Their sum is a worker's load."""
_ID = r"(?:npc|scene)_(?:[A-Za-z0-9-]+_)?([0-9a-f]{24})"
_IN_A_TARGET = re.compile(rf"/(?:npcs/|scenes/|scene\?(?:.*&)?scene=){_ID}")
_OF_THE_FOLDER = "/tools/", "/clips/", "/characters"
"""One worker has these, and so the folder's quota, and any clips that could not be written."""


def key_of(target: str) -> int | None:
    """Return the key to the owner of a request's target, or None if any worker can have it."""
    if found := _IN_A_TARGET.match(target):
        return int(found[1], 16)
    return 0 if target.startswith(_OF_THE_FOLDER) else None


def id_prefix(kind: Literal["npc", "scene"], replica: str | None) -> str:
    """Return what comes before the secret in an id."""
    if replica is None:
        return f"{kind}_"
    if not re.fullmatch(r"[A-Za-z0-9-]{1,63}", replica):
        raise KinesicError(
            f"{quote(replica)} cannot name a replica. Use letters, digits and hyphens."
        )
    return f"{kind}_{replica}_"


def secret_in(name: object) -> str | None:
    """Return the part of an id that cannot be guessed."""
    found = re.fullmatch(_ID, name) if isinstance(name, str) else None
    return found[1] if found else None


def owner_of(secret: str, peers: "Peers") -> int | None:
    """Return the worker that has an id, unless that is this one."""
    return peers.elsewhere(int(secret, 16))


def new_secret(peers: "Peers") -> str:
    """Return the secret part for an id that leads to this worker."""
    while owner_of(secret := secrets.token_hex(12), peers) is not None:
        pass
    return secret
