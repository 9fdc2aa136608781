"""What a caller is told when a call fails."""

import logging

from ..motion import KinesicError
from ..motion.disk import well_formed

_LOG = logging.getLogger(__name__)


def public_message(error: Exception) -> str:
    """Return a refusal's own message. Any other error is a bug, whose text stays in the log."""
    if isinstance(error, KinesicError):
        return well_formed(str(error))
    _LOG.error("A call failed.", exc_info=error)
    return (
        f"kinesic failed with {type(error).__name__}, which is a bug. Try other input, and report "
        "it with the server's log."
    )
