"""Models, the animator, and the tools that agents call."""

from .animator import Animation, Animator, NoValidClip
from .langchain_adapter import langchain_tools
from .models import ModelError, Settings, load_model
from .workspace import Workspace

__all__ = [
    "Animation",
    "Animator",
    "ModelError",
    "NoValidClip",
    "Settings",
    "Workspace",
    "langchain_tools",
    "load_model",
]
