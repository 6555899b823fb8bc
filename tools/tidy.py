"""Runs clang-tidy on sources in the build's batches, so that headers are read once for each."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools.layout import DEPS, ROOT

BUILD = ROOT / "build"


@dataclass
class Batch:
    sources: list[Path]
    command: list[str]  # the compiler and its options, without any file


def batches_of_the_build() -> list[Batch]:
    batches = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        sources = [file := Path(entry["file"])]
        if file.is_relative_to(BUILD):
            included = re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)
            sources = [ROOT / name for name in included]
        words = shlex.split(entry["command"])
        batches.append(Batch(sources, words[: words.index("-o")]))
    return batches


def plan_batches(sources: list[Path]) -> list[Batch]:
    """A source that the build does not have, such as an example, sees only the public headers."""
    built = batches_of_the_build()
    batches = [Batch([s for s in batch.sources if s in sources], batch.command) for batch in built]
    for source in set(sources).difference(*(batch.sources for batch in built)):
        language = ["-xc", "-std=c23"] if source.suffix == ".c" else ["-std=c++23"]
        batches.append(Batch([source], [built[0].command[0], *language, f"-I{ROOT / 'include'}"]))
    return sorted((batch for batch in batches if batch.sources), key=lambda b: -len(b.sources))


def tidy_batch(batch: Batch) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        main = batch.sources[0]
        if len(batch.sources) > 1:
            main = Path(folder, "batch.cpp")
            main.write_text("".join(f'#include "{s}"  // NOLINT\n' for s in batch.sources))
        entry = {"directory": folder, "file": str(main), "arguments": [*batch.command, str(main)]}
        Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
        options = ["--quiet", f"-p={folder}", f"--config-file={ROOT / '.clang-tidy'}"]
        command = [str(DEPS / "lint/bin/clang-tidy"), *options, str(main)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    findings = "" if result.returncode == 0 else result.stdout + result.stderr
    names = " ".join(str(source.relative_to(ROOT)) for source in batch.sources)
    print(f"{names}\n{findings}", end="", flush=True)
    return result.returncode == 0


def tidy(sources: list[Path]) -> bool:
    if not sources:
        return True
    print(f"==> clang-tidy, files: {len(sources)}", file=sys.stderr)
    # Compiles the shaders that sources include, and brings the compile commands up to date.
    shaders = "cmake_object_order_depends_target_vulkite_kernels"
    if subprocess.run(["ninja", "--quiet", "-C", BUILD, shaders], check=False).returncode:
        return False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(tidy_batch, plan_batches(sources))))
