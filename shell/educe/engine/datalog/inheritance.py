"""Semantic networks: an instance without evidence of its own takes after its nearest ancestors.

A name with several values is inherited value by value, so its values add up along the links.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from educe.engine.belief import Belief, believe, best_first
from educe.engine.table import Table
from educe.ir.attributes import Attribute, Kind
from educe.types.values import UNKNOWN, Value, sort_key


def has_evidence(belief: Belief) -> bool:
    """An undecided rule counts, because it may yet be an exception."""
    return (
        belief.given
        or belief.verdict is not None
        and any(claim.strength >= 0 for claim in belief.verdict.claims)
    )


def speaks_of(belief: Belief, value: Value) -> bool:
    """Whether it has evidence of its own on one value. `UNKNOWN` stands for those that nothing names."""
    claims = belief.verdict.claims if belief.verdict else ()
    return belief.given or any(
        claim.strength >= 0 and (claim.value == value or claim.value is UNKNOWN and claim.rule.cf < 0)
        for claim in claims
    )


def inherit(table: Table, links: Table) -> None:
    own = {
        key[0]: belief
        for key, belief in table.beliefs.items()
        if has_evidence(belief) and key[0] is not UNKNOWN
    }
    pending = table.beliefs.get((UNKNOWN,))
    undecided = pending is not None and has_evidence(pending)
    if table.attribute.kind is Kind.MULTI:
        _add_up(table, links, own, undecided)
        return
    for heir, sources in _descend(own, links):
        table.put(
            (heir,), _take_after(table, {s: (own[s], 0 if undecided else w) for s, w in sources.items()})
        )


def _descend(holders: Iterable[Value], links: Table) -> Iterator[tuple[Value, dict[Value, float]]]:
    """Each heir, with its nearest holders and the strength of the way to each. It goes down from all at once."""
    reached: dict[Value, dict[Value, float]] = {node: {node: 1} for node in holders}
    wave = list(reached)
    while wave:
        found: dict[Value, dict[Value, float]] = {}
        for parent in wave:
            for (child, *_), strength in links.match((1,), (parent,), (2,)):
                if child not in reached and strength >= 0:
                    sources = found.setdefault(child, {})
                    for source, way in reached[parent].items():
                        sources[source] = max(min(way, strength), sources.get(source, 0))
        for child, sources in found.items():
            reached[child] = _most_specific(sources, links)
            yield child, reached[child]
        wave = [child for child in found if child is not UNKNOWN]


def _add_up(table: Table, links: Table, own: dict[Value, Belief], undecided: bool) -> None:
    holders: dict[Value, list[Value]] = {UNKNOWN: [node for node, belief in own.items() if belief.has_gaps]}
    for node, belief in own.items():
        for value in belief.strengths:
            if speaks_of(belief, value):
                holders.setdefault(value, []).append(node)
    about_all = [node for node, belief in own.items() if speaks_of(belief, UNKNOWN)]
    offers: dict[Value, dict[Value, dict[Value, float]]] = {}
    for value, nodes in holders.items():
        for heir, sources in _descend([*nodes, *about_all], links):
            offers.setdefault(heir, {})[value] = dict.fromkeys(sources, 0) if undecided else sources
    for heir, offered in offers.items():
        table.put((heir,), _added_up(table.attribute, own.get(heir), offered, own))


def _added_up(
    attribute: Attribute,
    start: Belief | None,
    offered: dict[Value, dict[Value, float]],
    own: dict[Value, Belief],
) -> Belief:
    """`offered` has, for each value, the ancestors that decide it and the strength of the way to each."""
    base = start or believe(attribute, {}, -1)
    strengths, provisional, status = dict(base.strengths), list(base.provisional), base.status
    rest = max([base.rest, *(own[source].rest for source in offered.get(UNKNOWN, ()))])
    for value, sources in offered.items():
        if value is not UNKNOWN:
            found = [max(-way, min(way, own[source].test(value))) for source, way in sources.items()]
            if min(found) < 0 < max(found):
                provisional.append((value, max(found)))
                status = "conflict"
            elif any(own[s].status == "conflict" and value in dict(own[s].provisional) for s in sources):
                provisional.append((value, 1))
                status = "conflict"
            strengths[value] = max(max(found, key=abs) if min(found) * max(found) > 0 else 0, rest)
    ancestors = sorted({source for sources in offered.values() for source in sources}, key=sort_key)
    return believe(
        attribute,
        strengths,
        rest,
        status=status if status == "conflict" else None,
        evidence=base.evidence,
        provisional=best_first(provisional),
        verdict=base.verdict,
        detail={"ancestors": ancestors},
    )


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
