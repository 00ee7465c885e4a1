# MOVING
from educe.session.saving.restore import carry_on, reanswer, rebuild

__all__ = ["carry_on", "reanswer", "rebuild"]
