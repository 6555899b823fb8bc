"""The benchmark's results as tables."""

from typing import Any

from bench.table import megabytes, table

Record = dict[str, Any]

CASE = ["Model", "Type", "Batch"]


def case_of(result: Record) -> list[object]:
    return [result["model"], result["type"], result["batch"]]


def speed_cells(result: Record, clock: str) -> list[str]:
    ours = result["vulkite"][clock]
    if not result["pytorch"]:
        return [f"{ours:.3f}", "", ""]
    theirs = min(variant[clock] for variant in result["pytorch"].values())
    return [f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}x"]


def describe(report: Record) -> str:
    results = report["results"]
    speed = ["vulkite ms", "PyTorch's best ms", "Speed-up"]
    memory = ["weights_bytes", "peak_live_bytes", "device_bytes", "bound_bytes"]
    tables = {
        "Tensors on the device, waiting after each run": table(
            CASE + speed, [case_of(each) + speed_cells(each, "device_ms") for each in results]
        ),
        "Host to host": table(
            CASE + speed, [case_of(each) + speed_cells(each, "host_ms") for each in results]
        ),
        "Every contender, with its relative L2 error against fp32 on the CPU": table(
            [*CASE, "Contender", "Device ms", "Error"],
            [
                [*case_of(each), name, f"{timed['device_ms']:.3f}", f"{timed['error']:.1e}"]
                for each in results
                for name, timed in contenders(each).items()
            ],
        ),
        "Device memory in MB; the bound is weights + 2 x peak live + 64": table(
            [*CASE, "Weights", "Peak live", "Held", "Bound"],
            [[*case_of(each), *(megabytes(each[key]) for key in memory)] for each in results],
        ),
        "Process start to first result, for the first case": table(
            ["Process", "Cold s", "Warm s"],
            [
                [name, f"{times['cold_s']:.2f}", f"{times['warm_s']:.2f}"]
                for name, times in report["startup"].items()
            ],
        ),
    }
    setting = ", ".join(f"{key}: {value}" for key, value in report["setting"].items())
    return "\n\n".join([setting, *(f"{title}\n\n{body}" for title, body in tables.items())])


def contenders(result: Record) -> dict[str, Record]:
    peers = {f"PyTorch, {variant}": timed for variant, timed in result["pytorch"].items()}
    return {"vulkite": result["vulkite"], **peers}
