"""A change between two commits, rendered for reading. Plain Python: no Django in here."""

from lanes.diffs.comparison import Comparison, warm
from lanes.diffs.syntax import highlight

__all__ = ["Comparison", "highlight", "warm"]
