"""From a model's name to the model. One is never put in another's place."""

from typing import TYPE_CHECKING

from ...motion.library import Library
from .base import Model
from .offline import OfflineModel
from .providers import open_provider_model
from .recorded import RecordedModel
from .settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

DEFAULT_MODEL = "offline"


def load_model(
    model: "str | Model | BaseChatModel",
    settings: Settings | None = None,
    library: Library | None = None,
) -> Model:
    """Return `offline`, `recorded:DIR`, a provider's model by name, or any LangChain chat model."""
    if model == "offline":
        return OfflineModel(library or Library())
    if isinstance(model, str):
        kind, _, folder = model.partition(":")
        return RecordedModel(folder) if kind == "recorded" else open_provider_model(model, settings)
    if hasattr(model, "ask"):
        return model  # pyright: ignore[reportReturnType]

    from .chat import ChatModel

    settings = settings or Settings()
    return ChatModel(
        model,  # pyright: ignore[reportArgumentType]
        structured=settings.structured,
        starts_in_reasoning=settings.starts_in_reasoning,
    )
