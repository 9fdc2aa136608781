"""The models that can be asked for a clip."""

from .base import Answer, Message, Model, ModelError, NoAnswer, Outage, Question
from .loading import DEFAULT_MODEL, load_model
from .settings import Settings

__all__ = [
    "DEFAULT_MODEL",
    "Answer",
    "Message",
    "Model",
    "ModelError",
    "NoAnswer",
    "Outage",
    "Question",
    "Settings",
    "load_model",
]
