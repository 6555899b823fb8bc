"""Times the kernel variants that the engine passes over, as data for `bench.fit`.

The option `variant_rank` makes every dispatch take its Nth-best variant. Processes compile the
ranks in parallel into the pipeline cache; then one process times them, with the GPU to itself.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bench import provider
from bench.accuracy import relative_error
from bench.arguments import positive
from bench.builder import TYPES, Tensors, random_inputs
from bench.networks import NETWORKS, build_network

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


def time_ranks(case: Case, ranks: list[int], profile: Path) -> list[provider.Plan]:
    model, inputs = make(case)
    uploaded = {name: provider.upload(array) for name, array in inputs.items()}
    expected = provider.open_session(model).run(None, inputs)[0]
    output = provider.allocate(expected.shape, expected.dtype)
    errors = []
    for rank in ranks:
        session = provider.open_session(model, {"variant_rank": rank, "profile_file": profile})
        binding = provider.bind(session, uploaded, [output])
        for _ in range(RUNS):
            session.run_with_iobinding(binding)
        errors.append(relative_error(provider.download(output), expected))
        del binding, session
    plans = provider.read_profile(profile)
    profile.unlink()
    return [
        {"case": case, "rank": rank, "error": error, "dispatches": plan["dispatches"]}
        for rank, error, plan in zip(ranks, errors, plans, strict=True)
    ]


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
                for record in time_ranks(case, ranks, Path(folder, "profile.jsonl")):
                    print(json.dumps(record), file=output, flush=True)


if __name__ == "__main__":
    main()
