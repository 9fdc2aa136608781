"""The voices of any server that has OpenAI's speech route. It gives sound, and no times."""

import asyncio

import httpx2
import openai

from ...motion import KinesicError
from ...motion.errors import quote
from ..models import ModelError
from ..models.endpoints import NO_KEY, find_endpoint
from ..models.redaction import keep_addresses_out_of_logs, redact_error, secrets_in, spellings
from . import aligner
from .base import Utterance
from .decoding import decode_audio

_MOST_BYTES = 32 * 2**20


class OpenAIVoice:
    def __init__(self, name: str, base_url: str | None) -> None:
        self.name = f"openai:{name}"
        self._model, _, self._voice = name.rpartition("/")
        if not (self._model and self._voice):
            raise KinesicError(
                f"{quote(self.name)} needs a model and a voice, as in openai:gpt-4o-mini-tts/alloy."
            )
        try:
            self._endpoint = endpoint = find_endpoint(self.name, base_url)
        except ModelError as error:
            raise KinesicError(str(error).replace("use --model offline", "a --voice-url")) from None
        self._secrets = spellings([endpoint.key or "", *secrets_in(endpoint.url)])
        keep_addresses_out_of_logs()
        # All this takes a second or two, which the first sentence must not wait for.
        self._trust = httpx2.create_ssl_context()
        _ = self._client().audio.speech
        aligner.warm_up()

    async def speak(self, sentence: str) -> Utterance:
        try:
            content = await self._fetch(sentence)
        except (openai.APIError, httpx2.HTTPError) as error:
            said = quote(redact_error(str(error), self._secrets), 200)
            raise KinesicError(f"Asking its server gave {said}.") from None
        return Utterance(await asyncio.to_thread(decode_audio, content, "Its answer"))

    async def _fetch(self, sentence: str) -> bytes:
        content = bytearray()
        # A client belongs to one event loop, and each `perform_line` has its own.
        async with (
            self._client() as client,
            client.audio.speech.with_streaming_response.create(
                model=self._model, voice=self._voice, input=sentence, response_format="wav"
            ) as response,
        ):
            async for piece in response.iter_bytes():
                content += piece
                if len(content) > _MOST_BYTES:
                    raise KinesicError(f"Its answer is over {_MOST_BYTES // 2**20} MiB.")
        return bytes(content)

    def _client(self) -> openai.AsyncOpenAI:
        return openai.AsyncOpenAI(
            api_key=self._endpoint.key or NO_KEY,
            base_url=self._endpoint.address,
            default_query=self._endpoint.query,
            max_retries=1,
            http_client=openai.DefaultAsyncHttpxClient(verify=self._trust),
        )
