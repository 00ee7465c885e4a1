"""From a list of dictionaries straight into a new working memory, for running many cases."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from educe.engine.belief import Belief, Exactly, answered
from educe.engine.memory import WorkingMemory
from educe.errors import AnswerError
from educe.ir import program as p
from educe.ir.members import Members
from educe.session.inputs.beliefs import Beliefs
from educe.session.inputs.members import CLOSED, MOST_MEMBERS, declared, list_answer
from educe.types.values import Row

_LONGEST_REMEMBERED = 30


class ListWriter:
    """It takes only the common case. For any other, and for any fault, `read_members` has the rules and the words."""

    def __init__(self, members: Members, program: p.Program) -> None:
        self.members = members
        self.threshold = program.threshold
        self.fields = {
            field.attribute.name: (
                field.attribute,
                Beliefs(declared(field), program),
                field.attribute.derived,
            )
            for field in members.fields.values()
        }
        self.lists = {each.name: ListWriter(each, program) for each in members.lists.values()}
        self._remembered = lru_cache(maxsize=256)(self._closed)

    def _closed(self, key: Row, length: int) -> tuple[Belief, list[Row]]:
        """The belief in a list of this length, and the key of each member's fields."""
        made = [self.members.member(key, number) for number in range(1, length + 1)]
        given = list_answer(self.members.attribute, key, made, CLOSED)
        return answered(given.attribute, given.parts, self.threshold), [(member,) for member in made]

    def write(self, memory: WorkingMemory, key: Row, objects: Any) -> bool:
        """Nothing may have been worked out in the memory yet. If it gives False, the memory is of no further use."""
        if type(objects) is not list or len(objects) > MOST_MEMBERS or set(map(type, objects)) - {dict}:
            return False
        closed = self._remembered if len(objects) <= _LONGEST_REMEMBERED else self._closed
        belief, keys = closed(key, len(objects))
        memory.answer(self.members.attribute, key, belief)
        try:
            return all(map(self._write_member, [memory] * len(keys), keys, objects))
        except AnswerError:
            return False

    def _write_member(self, memory: WorkingMemory, key: Row, fields: dict[Any, Any]) -> bool:
        for name, raw in fields.items():
            if name not in self.fields:
                if name in self.lists and self.lists[name].write(memory, key, raw):
                    continue
                return False
            attribute, beliefs, derived = self.fields[name]
            try:
                belief = beliefs[raw]
            except TypeError:  # a list cannot be remembered
                belief = beliefs.read(raw)
            if not derived and type(belief) is Exactly:
                # What `memory.answer` does, where there is no earlier answer and no reader to tell.
                table = (
                    memory.stated[attribute.slot] if attribute.slot in memory.owned else memory.own(attribute)
                )
                table.beliefs[key] = belief
                table.add((key[0], belief.value))
                memory.times[attribute.slot, key] = memory.clock = memory.clock + 1
            elif not (derived and belief.says_nothing):  # or else its default or its rules decide
                memory.answer(attribute, key, belief)
        return True
