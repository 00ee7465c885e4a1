"""Action rules: a lazy matcher after Miranker's LEAPS, and the agenda that fires its matches.

No conflict set is stored. A change pushes a *seed* for each condition that it touches, on one stack for each
priority. The seed on top runs a generated join, which finds the matches that this change completed in the order
in which they fire, and fires each inside its loops until something newer or more urgent waits.

    patterns   sorts a rule's condition into atoms, negations, tests of several `kinds` and views, after `rewrites`
    stores     the facts that patterns match (alpha memories), with their `indexes`
    views      keeps concluded facts in stores; `solutions` does so for the `definitions` of aggregates and the like
    joins      chooses the order of a join and its indexes, by `sizes`
    ranges     finds the tests that an index can answer, and `searches` writes the code for them
    matcher    writes a join as Python, from `loops` and `conditions`; `templates` lets like rules share it
    firing     writes the actions, and `updates` the change at each of their `sites`; `effects` makes prints and calls
    seeds      the joins that wait on the stacks, as `entries`
    dispatch   finds the seeds of a changed fact, by `places` and `discrimination`; `routes` offers it to them
    ports      changes stated facts, as does `store_port` where rules match them;
               `journal` takes back an interrupted change
    network    wires all of this up for one session; `agenda` fires, keeps the `log`, and minds the `meter`
"""
