"""Schedules written in Python: each transform op is a function that applies at once.

docs/python.md is the guide.
"""

from transformd.schedule.arguments import attribute
from transformd.schedule.errors import ScheduleError, ScheduleHint
from transformd.schedule.handles import Handle
from transformd.schedule.schedule import AppliedStep, Schedule

__all__ = ["AppliedStep", "Handle", "Schedule", "ScheduleError", "ScheduleHint", "attribute"]
