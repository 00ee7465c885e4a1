"""Keeps caches out of a pickled knowledge base."""

from __future__ import annotations

from functools import cached_property


class PicklesWithoutCaches:
    """A base for classes in which every `cached_property` can be worked out again from the other fields.

    For a bounded cache of a method, let a `cached_property` return `lru_cache(size)(self.method)`.
    """

    def __getstate__(self) -> dict[str, object]:
        members = (member for owner in type(self).__mro__ for member in vars(owner).items())
        caches = {name for name, member in members if isinstance(member, cached_property)}
        return {name: value for name, value in vars(self).items() if name not in caches}
