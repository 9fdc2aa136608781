"""Opening OpenAI's, Anthropic's, Ollama's and compatible servers' models by name.

LangChain and the providers' packages take seconds to import, so each loads only when it is used.
"""

from typing import TYPE_CHECKING, Any

from ...motion.errors import quote
from .base import Model, ModelError
from .endpoints import NO_KEY, Endpoint, find_endpoint, is_openai_model
from .redaction import keep_addresses_out_of_logs, secrets_in
from .settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from .batches import BatchRoute

_ANTHROPIC_MAX_TOKENS = 32_000


def open_provider_model(name: str, settings: Settings | None = None) -> Model:
    """Return the model `provider:name`, or one with a bare name. No request is made yet."""
    settings = settings or Settings()
    endpoint = find_endpoint(name, settings.base_url)

    from .chat import ChatModel
    from .failures import Source

    build = _anthropic_chat if endpoint.provider == "anthropic" else _openai_chat
    # A gateway has its own list of models, so the provider's is no advice.
    gateway = settings.base_url and endpoint.provider != "ollama"
    provider = "server" if gateway else endpoint.provider
    if secrets := tuple(secrets_in(endpoint.url)):
        keep_addresses_out_of_logs()
    source = Source(name, provider, endpoint.key_variable, secrets)
    return ChatModel(
        build(endpoint, settings),
        structured=settings.structured,
        source=source,
        starts_in_reasoning=settings.starts_in_reasoning,
        streams=True,
        retries=settings.retries,
    )


def open_batch_route(model: Model) -> "BatchRoute":
    """Return the batch route of a model that `open_provider_model` gave."""
    from .batches import AnthropicBatches, OpenAIBatches
    from .chat import ChatModel

    assert isinstance(model, ChatModel)
    return (AnthropicBatches if model.dialect == "anthropic" else OpenAIBatches)(model)


def _arguments(endpoint: Endpoint, settings: Settings) -> dict[str, Any]:
    return {
        "model": endpoint.model,
        "base_url": endpoint.address,
        "model_kwargs": {"extra_query": endpoint.query} if endpoint.query else {},
        "api_key": endpoint.key or NO_KEY,
        "temperature": settings.temperature,
        "reasoning_effort": settings.reasoning_effort,
        "max_tokens": settings.max_tokens,
        "timeout": settings.timeout,
        "stream_chunk_timeout": settings.timeout,
        # The SDKs would try again after a timeout, and would not heed a wait given in the body.
        "max_retries": 0,
        # A host program's global cache would give every repeat the same answer.
        "cache": False,
        "stream_usage": True,
        "require_finish_signal": False,
    }


def _openai_chat(endpoint: Endpoint, settings: Settings) -> "BaseChatModel":
    from .openai_chat import OpenAIChat, needs_responses_route

    arguments = _arguments(endpoint, settings) | OpenAIChat.connection()
    if endpoint.provider != "openai":
        arguments["use_responses_api"] = False
    elif needs_responses_route(endpoint.model):
        arguments["use_responses_api"] = True
    if not is_openai_model(endpoint.model):
        # DeepSeek and Ollama ignore OpenAI's newer name for the limit, and Mistral refuses it.
        arguments["limit_name"] = "max_tokens"
    chat = OpenAIChat(**arguments)
    if chat.temperature != settings.temperature:  # LangChain dropped it without a word.
        raise ModelError(
            f"{quote(endpoint.model)} takes no temperature while it reasons. Leave temperature "
            'out, or set reasoning_effort to "none".'
        )
    return chat


def _anthropic_chat(endpoint: Endpoint, settings: Settings) -> "BaseChatModel":
    from pydantic import ValidationError

    from .anthropic_chat import AnthropicChat

    arguments = _arguments(endpoint, settings) | AnthropicChat.connection()
    arguments["max_tokens"] = settings.max_tokens or _ANTHROPIC_MAX_TOKENS
    if endpoint.key_variable == "ANTHROPIC_AUTH_TOKEN":
        arguments["auth_token"] = arguments.pop("api_key")
    try:
        return AnthropicChat(**arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ModelError(
            f"{endpoint.model} refuses the setting {quote(problem['input'])}. {problem['msg']}."
        ) from None
