"""A first-hit table of four columns, two of them ranges, against zen-engine; and the loading of a large one."""

import json
import random

import educe
from tests.benchmarks.harness import Row, Timing, best_of, timed

ZONES = [f"z{number}" for number in range(12)]
SERVICES = ["post", "parcel", "express", "freight"]
INPUTS = f"""
ask zone: one of {", ".join(ZONES)} "Zone?".
ask service: one of {", ".join(SERVICES)} "Service?".
ask weight: number "Weight?".
ask size: number "Size?".
goal price.
"""


def random_rows(rng, count):
    """Each has a zone, perhaps a service, two ranges and a price. The more rows, the narrower the ranges."""
    width = max(2, min(90, int(900 / count**0.5)))

    def span():
        low = rng.randrange(-width // 2, 100 - width // 4)
        return max(low, 0), max(low, 0) + rng.randint(width // 2, width)

    return [
        (rng.choice(ZONES), rng.choice([*SERVICES, None]), span(), span(), rng.randrange(100, 9000))
        for _ in range(count)
    ]


def as_kb(rows):
    lines = (
        f"| {z} | {s or '-'} | {w[0]}..{w[1]} | {v[0]}..{v[1]} | {price} |" for z, s, w, v, price in rows
    )
    return f"{INPUTS}table tariff first:\n| zone | service | weight | size | then price |\n" + "\n".join(
        lines
    )


def as_graph(rows):
    names = ["zone", "service", "weight", "size"]
    rules = [
        {
            "_id": str(number),
            "zone": f'"{zone}"',
            "service": f'"{service}"' if service else "",
            "weight": f"[{weight[0]}..{weight[1]}]",
            "size": f"[{size[0]}..{size[1]}]",
            "price": str(price),
        }
        for number, (zone, service, weight, size, price) in enumerate(rows)
    ]
    content = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in names],
        "outputs": [{"id": "price", "name": "price", "field": "price"}],
        "rules": rules,
    }
    nodes = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "table", "name": "table", "type": "decisionTableNode", "content": content},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    edges = [{"id": a, "sourceId": a, "targetId": b} for a, b in (("in", "table"), ("table", "out"))]
    return json.dumps({"nodes": nodes, "edges": edges})


def first_hit(count):
    def run(seed, scale):
        import zen

        rng = random.Random(seed)
        rows = random_rows(rng, count)
        cases = [
            {
                "zone": rng.choice(ZONES),
                "service": rng.choice(SERVICES),
                "weight": rng.randrange(1000) / 10,
                "size": rng.randrange(100),
            }
            for _ in range(int(3000 * scale))
        ]
        kb = educe.parse(as_kb(rows))
        decision = zen.ZenEngine().create_decision(zen.ZenDecisionContent(as_graph(rows)))
        ours, got = best_of(3, lambda: lambda: [kb.run(case)["price"].value for case in cases])
        theirs, wanted = best_of(
            2, lambda: lambda: [decision.evaluate(case)["result"].get("price") for case in cases]
        )
        assert got == wanted
        return Timing(
            ours, theirs, f"{sum(price is not None for price in got):,} of {len(got):,} cases hit a row"
        )

    return run


def loading(seed, scale):
    text = as_kb(random_rows(random.Random(seed), int(10_000 * scale)))
    case = {"zone": "z1", "service": "post", "weight": 50, "size": 50}
    return Timing(timed(lambda: educe.parse(text).run(case))[0], 3 * scale)


ROWS = [
    Row("first-hit table, 20 rows", "zen-engine", 10, first_hit(20)),
    Row("first-hit table, 1,000 rows", "zen-engine", 10, first_hit(1000)),
    Row("first-hit table, loading 10,000 rows, with the first case", "3 s", 1, loading),
]
