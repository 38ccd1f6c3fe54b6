"""Files, configuration, includes and the index: the one front door for both front ends."""

from ascend_softsync.project.configuration import Overrides
from ascend_softsync.project.workspace import Workspace

__all__ = ["Overrides", "Workspace"]
