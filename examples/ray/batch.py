"""Runs a model on the rows of an array, in batches, with one Ray worker for each device."""

import argparse
import os
import site
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import onnxruntime_ep_vulkite as vulkite


class Worker:
    def __init__(self, model: bytes, device: vulkite.Device) -> None:
        self.name = device.name
        self.session = vulkite.create_session(model, device.id)

    def run(self, batch: NDArray[Any]) -> tuple[str, NDArray[Any]]:
        return self.name, self.session.run(None, {self.session.get_inputs()[0].name: batch})[0]


def run_batches(model: bytes, request: str, batches: list[NDArray[Any]]) -> list[Any]:
    """Serves a cluster of any size. Ray does not know Vulkan's devices, so each node is asked."""
    import ray

    workers = []
    for node in filter(lambda node: node["Alive"], ray.nodes()):
        there = ray.remote(num_cpus=0, label_selector={"ray.io/node-id": node["NodeID"]})
        try:
            found = ray.get(there(vulkite.list_devices).remote(request))
            workers += [there(Worker).remote(model, device) for device in found.devices]
        except vulkite.VulkiteError as error:  # a head node often has no GPU
            print(f"no worker on {node['NodeManagerHostname']}: {error}", file=sys.stderr)
    if not workers:
        sys.exit(f"no node has a device for '{request}'")
    pool = ray.util.ActorPool(workers)
    return list(pool.map(lambda worker, batch: worker.run.remote(batch), batches))


def start_local_ray(home: Path) -> None:
    """On the loopback address, asking nothing of any other host. Ray must not be imported yet."""
    # Unless its home folder has this file, Ray asks the clouds' metadata services where it runs,
    # even with usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    os.environ["PYTHONUSERBASE"] = site.getuserbase()
    os.environ["HOME"] = str(home)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on Linux too, this means loopback only
    import ray

    # A count of TPUs that is given keeps Ray from looking up theirs.
    ray.init(
        "local", include_dashboard=False, num_gpus=0, resources={"TPU": 0}, _temp_dir=str(home)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="its one input's first axis is the batch")
    parser.add_argument("input", help="a .npy file")
    parser.add_argument("output", help="the .npy file to write")
    parser.add_argument("--device", default="gpu", help="a request; auto adds the CPU")
    parser.add_argument("--batch", type=int, default=32)
    arguments = parser.parse_args()
    rows, size = np.load(arguments.input), arguments.batch
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]

    with tempfile.TemporaryDirectory() as home:
        start_local_ray(Path(home))
        import ray

        try:
            results = run_batches(arguments.model.read_bytes(), arguments.device, batches)
        finally:
            ray.shutdown()
    np.save(arguments.output, np.concatenate([output for _, output in results]))
    for name, count in Counter(name for name, _ in results).items():
        print(f"{count} batches on {name}")


if __name__ == "__main__":
    main()
