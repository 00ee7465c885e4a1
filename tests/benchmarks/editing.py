"""From a key to its diagnostics in a file of 2,000 rules, through the real `educe lsp`, by the wall clock."""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import Row, Timing

BUDGET = 0.2
KEYS = 12


def rules(rng, count):
    inputs = "".join(f'ask n{i}: number 0..100 "N{i}?".\nask b{i} "B{i}?".\n' for i in range(50))
    return inputs + "".join(
        f"rule r{i}: if n{rng.randrange(50)} > {rng.randrange(99)} and b{rng.randrange(25)} "
        f"and not b{rng.randrange(25, 50)} then c{i % 200} is v{i % 7} cf 0.{rng.randint(3, 9)}.\n"
        for i in range(count)
    )


async def typing(text, uri):
    """Each key gives a rule in the middle another unknown name, which only a whole load can tell."""
    from lsprotocol import types
    from pygls.lsp.client import LanguageClient

    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def note(params):
        published.put_nowait(params)

    await client.start_io(sys.executable, "-m", "educe", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "educe", 0, text))
    )
    await published.get()
    middle, times = text.index(" if ", len(text) // 2) + 4, []
    for key in range(1, KEYS + 1):
        await asyncio.sleep(0.1)
        change = types.TextDocumentContentChangeWholeDocument(text[:middle] + "x" * key + text[middle:])
        start = time.perf_counter()
        client.text_document_did_change(
            types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(key, uri), [change])
        )
        while (params := await published.get()).version != key:
            pass
        times.append(time.perf_counter() - start)
        assert ["x" * key in each.message for each in params.diagnostics] == [True]
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


def diagnostics(seed, scale):
    with tempfile.TemporaryDirectory() as folder:
        text = rules(random.Random(seed), int(2000 * scale))
        times = asyncio.run(typing(text, Path(folder, "large.kb").as_uri()))
    return Timing(
        statistics.median(times), BUDGET, f"the median of {KEYS} keys; the slowest took {max(times):.2f} s"
    )


ROWS = [Row("editor: diagnostics after a key, 2,000 rules", "a budget", 1, diagnostics)]
