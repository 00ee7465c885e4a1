"""The classes that the manual shows. Each holds one object of `educe.session`, and passes the work on to it."""

from educe.api.knowledge_base import KnowledgeBase, load, parse, rulebase_of
from educe.api.session import Session, consultation_of

__all__ = ["KnowledgeBase", "Session", "consultation_of", "load", "parse", "rulebase_of"]
