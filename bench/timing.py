"""The one stopwatch that times both vulkite and its peer."""

import statistics
import time
from collections.abc import Callable

WARM_UP_SECONDS = 0.2  # long enough for an idle GPU to raise its clocks
MEASURED_SECONDS = 0.4
FEWEST_RUNS = 3


def durations(run: Callable[[], object], seconds: float) -> list[float]:
    taken: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or len(taken) < FEWEST_RUNS:
        run()
        taken.append(time.perf_counter() - start)
    return taken


def median_ms(run: Callable[[], object]) -> float:
    """`run` must wait for its result."""
    durations(run, WARM_UP_SECONDS)
    return 1000 * statistics.median(durations(run, MEASURED_SECONDS))
