# MOVING
# mypy: ignore-errors
from educe import api
from educe.api import load, parse
from educe.session.files import Confined
from educe.session.inputs.cases import Case
from educe.session.rulebase import Rulebase


class _Either(type):
    def __instancecheck__(cls, instance):
        return isinstance(instance, api.KnowledgeBase | Rulebase)

    def __call__(cls, *arguments):
        return api.KnowledgeBase(Rulebase(*arguments))


class KnowledgeBase(metaclass=_Either):
    pass


__all__ = ["Case", "Confined", "KnowledgeBase", "load", "parse"]
