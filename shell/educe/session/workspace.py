# MOVING
from educe.session.consultation import Consultation as Workspace

__all__ = ["Workspace"]
