"""The diff viewer: a panel for the ticket page, and the requests that the panel makes."""

from lanes.views.diff.panel import Annotation, panel_context
from lanes.views.diff.scope import earlier_look

__all__ = ["Annotation", "earlier_look", "panel_context"]
