"""Semantic networks: an instance without evidence of its own takes after its nearest ancestors."""

from __future__ import annotations

from educe.engine.belief import Belief, believe, best_first
from educe.engine.table import Table
from educe.types.values import UNKNOWN, Value, sort_key


def has_evidence(belief: Belief) -> bool:
    """An undecided rule counts, because it may yet be an exception."""
    return (
        belief.given
        or belief.verdict is not None
        and any(claim.strength >= 0 for claim in belief.verdict.claims)
    )


def inherit(table: Table, links: Table) -> None:
    """Go down from all that have evidence at once, so that each instance is reached from its nearest."""
    own = {
        key[0]: belief
        for key, belief in table.beliefs.items()
        if has_evidence(belief) and key[0] is not UNKNOWN
    }
    pending = table.beliefs.get((UNKNOWN,))
    reached: dict[Value, dict[Value, float]] = {node: {node: 1} for node in own}
    wave = list(own)
    while wave:
        found: dict[Value, dict[Value, float]] = {}
        for parent in wave:
            for (child, *_), strength in links.match((1,), (parent,), (2,)):
                if child not in reached and strength >= 0:
                    sources = found.setdefault(child, {})
                    for source, way in reached[parent].items():
                        sources[source] = max(min(way, strength), sources.get(source, 0))
        for child, sources in found.items():
            reached[child] = sources = _most_specific(sources, links)
            undecided = pending is not None and has_evidence(pending)
            table.put(
                (child,), _take_after(table, {s: (own[s], 0 if undecided else w) for s, w in sources.items()})
            )
        wave = [child for child in found if child is not UNKNOWN]


def _most_specific(sources: dict[Value, float], links: Table) -> dict[Value, float]:
    """Of ancestors that are equally near, one that is above another gives way to it."""
    if len(sources) == 1:
        return sources
    above = {source: _ancestors(source, links) for source, way in sources.items() if way}
    return {
        source: way
        for source, way in sources.items()
        if not any(source in higher and other not in above.get(source, ()) for other, higher in above.items())
    }


def _ancestors(node: Value, links: Table) -> set[Value]:
    found: set[Value] = set()
    open_ = [node]
    while open_:
        for row in links.lookup((0,), (open_.pop(),)):
            if row[1] not in found and links.holds(row):
                found.add(row[1])
                open_.append(row[1])
    return found


def _take_after(table: Table, sources: dict[Value, tuple[Belief, float]]) -> Belief:
    attribute, detail = table.attribute, {"ancestors": sorted(sources, key=sort_key)}
    known = [(belief, way) for belief, way in sources.values() if way and belief.status != "unknown"]
    opinions = {frozenset(value for value, _ in belief.believed) for belief, _ in known}
    if len(opinions) > 1 or any(belief.status == "conflict" for belief, _ in known):
        offered = {value: cf for belief, _ in known for value, cf in (*belief.believed, *belief.provisional)}
        return believe(
            attribute, {}, 0, status="conflict", provisional=best_first(list(offered.items())), detail=detail
        )
    if len(known) < len(sources):
        return believe(attribute, {}, 0, detail=detail)
    belief, way = max(known, key=lambda source: min(abs(source[0].truth), source[1]))
    strengths = {value: max(-way, min(way, strength)) for value, strength in belief.strengths.items()}
    return believe(attribute, strengths, max(-way, belief.rest), detail=detail)
