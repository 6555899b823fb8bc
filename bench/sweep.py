"""Times the kernel variants that the engine passes over, to check and refit its cost model.

The option `variant_rank` makes every dispatch take its Nth-best variant. Processes compile the
ranks in parallel into the pipeline cache; then one process times them, with the GPU to itself.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench import provider
from bench.accuracy import relative_error
from bench.arguments import positive
from bench.builder import TYPES, Tensors, random_inputs
from bench.measure import time_on_device
from bench.networks import NETWORKS, build_network
from bench.report import Record

RUNS = 15
GROWTH = 1.06  # each rank over the last: dense among the best, sparse in the tail


class Case(NamedTuple):
    network: str
    type: str
    batch: int
    size: int

    @staticmethod
    def parse(text: str) -> "Case":
        network, element, batch, size = text.split(",")
        if network not in NETWORKS or element not in TYPES:
            raise ValueError(text)
        return Case(network, element, positive(batch), positive(size))


@cache
def make(case: Case) -> tuple[bytes, Tensors]:
    model = build_network(case.network, TYPES[case.type], case.batch, case.size)
    return model.SerializeToString(), random_inputs(model)


def compile_rank(case: Case, rank: int) -> None:
    model, inputs = make(case)
    provider.open_session(model, {"variant_rank": rank}).run(None, inputs)


def time_ranks(case: Case, ranks: list[int], profile: Path) -> list[Record]:
    model, inputs = make(case)
    uploaded = {name: provider.upload(array) for name, array in inputs.items()}
    sessions = [
        provider.open_session(model, {"variant_rank": rank, "profile_file": profile})
        for rank in ranks
    ]
    outputs = [session.run(None, inputs)[0] for session in sessions]
    output = provider.allocate(outputs[0].shape, outputs[0].dtype)
    # A GPU lowers its clocks while it idles, so all is ready before this warms it up.
    time_on_device(provider.open_session(model), inputs)
    for session in sessions:
        binding = provider.bind(session, uploaded, [output])
        for _ in range(RUNS):
            session.run_with_iobinding(binding)
    del binding, session
    while sessions:
        del sessions[0]  # in order, since each writes its line as it closes
    plans = provider.read_profile(profile)
    profile.unlink()
    return [
        {
            "case": case,
            "rank": rank,
            "error": relative_error(result, outputs[0]),
            "dispatches": plan["dispatches"],
        }
        for rank, result, plan in zip(ranks, outputs, plans, strict=True)
    ]


def summarise(case: Case, records: list[Record]) -> str:
    """Compares the engine's choices with the best variant that was seen for each node."""
    by_rank: list[dict[str, float]] = [defaultdict(float) for _ in records]
    for times, record in zip(by_rank, records, strict=True):
        for dispatch in record["dispatches"]:
            times[dispatch["nodes"]] += dispatch["microseconds"]
    best = sum(min(times[nodes] for times in by_rank) for nodes in by_rank[0])
    error = np.max([record["error"] for record in records])
    return (
        f"{','.join(map(str, case))}: chosen {sum(by_rank[0].values()):.0f} us, best {best:.0f} us;"
        f" the outputs differ by {error:.1e} at most"
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.sweep", description=__doc__)
    parser.add_argument("output", type=Path, help="gets a line of JSON for each case and rank")
    parser.add_argument("cases", nargs="+", type=Case.parse, metavar="NETWORK,TYPE,BATCH,SIZE")
    parser.add_argument("--ranks", type=positive, default=40, help="how many, for each case")
    parser.add_argument("--growth", type=float, default=GROWTH)
    arguments = parser.parse_args()
    ranks = [0]
    while len(ranks) < arguments.ranks:
        ranks.append(max(ranks[-1] + 1, round(ranks[-1] * arguments.growth)))

    with tempfile.TemporaryDirectory() as folder, arguments.output.open("a") as output:
        os.environ["VULKITE_CACHE_DIR"] = folder
        workers = max(1, len(os.sched_getaffinity(0)) // 3)  # each compiles on many threads
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            for case in arguments.cases:
                list(pool.map(compile_rank, itertools.repeat(case), ranks))
                records = time_ranks(case, ranks, Path(folder, "profile.jsonl"))
                print(*map(json.dumps, records), sep="\n", file=output, flush=True)
                print(summarise(case, records), flush=True)


if __name__ == "__main__":
    main()
