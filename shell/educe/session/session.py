# MOVING
# mypy: ignore-errors
from educe import api
from educe.session.consultation import Consultation


class _Either(type):
    def __instancecheck__(cls, instance):
        return isinstance(instance, api.Session | Consultation)

    def __call__(cls, kb, goals, today=None):
        from educe.session.calls import LoggingContext

        consultation = Consultation(getattr(kb, "_rulebase", kb), goals, today)
        consultation.state.use(LoggingContext(consultation.memory.context, consultation))
        return consultation


class Session(metaclass=_Either):
    pass
