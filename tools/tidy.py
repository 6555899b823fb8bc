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
WINDOWS_BUILD = BUILD / "windows"
# Its headers are made from Wine's source, by tools that only the tests need.
NOT_LINTED = ROOT / "tests/windows/d3d12"
UNKNOWN_TO_CLANG = {"-fno-keep-inline-dllexport"}


@dataclass
class Batch:
    sources: list[Path]
    command: list[str]  # the compiler and its options, without any file


def mingw_options() -> list[str]:
    """Clang does not know where conda's cross compiler keeps its headers."""
    target = "x86_64-w64-mingw32"
    (cpp,) = (DEPS / "mingw/lib/gcc" / target).glob("*/include/c++")
    folders = [f"-isystem{cpp}", f"-isystem{cpp / target}"]
    return [
        "-nostdlibinc",
        *folders,
        f"-idirafter{DEPS / 'mingw' / target / 'sysroot/usr/include'}",
    ]


def batches_of(build: Path, options: list[str]) -> list[Batch]:
    batches = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        sources = [file := Path(entry["file"])]
        if file.is_relative_to(BUILD):
            included = re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)
            sources = [ROOT / name for name in included]
        if file.suffix == ".rc":
            continue
        words = [word for word in shlex.split(entry["command"]) if word not in UNKNOWN_TO_CLANG]
        batches.append(Batch(sources, words[: words.index("-o")] + options))
    return batches


def plan_batches(sources: list[Path]) -> list[Batch]:
    """A source is linted once: as for Linux, or else as for Windows.

    One that neither build has, such as an example, sees only the public headers.
    """
    built = batches_of(BUILD, []) + batches_of(WINDOWS_BUILD, mingw_options())
    left = {source for source in sources if not source.is_relative_to(NOT_LINTED)}
    batches = []
    for batch in built:
        batches.append(Batch([s for s in batch.sources if s in left], batch.command))
        left.difference_update(batch.sources)
    for source in left:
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
    for build, target in [(BUILD, shaders), (WINDOWS_BUILD, "build.ninja")]:
        if subprocess.run(["ninja", "--quiet", "-C", build, target], check=False).returncode:
            return False
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(tidy_batch, plan_batches(sources))))
