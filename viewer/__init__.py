"""Pictures of clips, drawn without a GPU or a browser."""

from .camera import VIEWS
from .findings import marks_for
from .gif import animated_gif
from .marks import Mark
from .sheet import contact_sheet

__all__ = ["VIEWS", "Mark", "animated_gif", "contact_sheet", "marks_for"]
