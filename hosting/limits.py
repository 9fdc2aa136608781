"""The limit on the size of a request's body."""

from starlette.requests import Request

from ..motion.errors import KinesicError

MOST_BYTES = 4 * 2**20
TOO_LARGE = (
    f"The request is over {MOST_BYTES // 2**20} MiB. Send less, or put a large clip in the "
    "server's folder and name the file."
)


class TooLarge(KinesicError):
    pass


async def read_bytes(request: Request) -> bytes:
    """Return the body, or raise `TooLarge` as soon as it passes the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise TooLarge(TOO_LARGE)
    return bytes(body)
