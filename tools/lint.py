"""Runs the formatters and linters over the files that git tracks or would track."""

import argparse
import subprocess
import sys
from pathlib import Path

from tools.layout import DEPS, ROOT
from tools.tidy import tidy

SHELL_SCRIPTS = (ROOT / "dev", ROOT / ".ci/run")


def project_files(within: list[Path]) -> list[Path]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    files = sorted(ROOT / name for name in set(names) if (ROOT / name).is_file())
    return [file for file in files if any(file.is_relative_to(path) for path in within)]


def with_suffix(files: list[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix in suffixes]


def run(tool: str, options: list[str], files: list[Path]) -> bool:
    if not files:
        return True
    print(f"==> {tool}, files: {len(files)}", file=sys.stderr)
    command = [str(DEPS / "lint/bin" / tool), *options, *map(str, files)]
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def format_files(files: list[Path], in_place: bool) -> bool:
    cpp, python = with_suffix(files, ".c", ".cpp", ".h", ".hpp"), with_suffix(files, ".py")
    if in_place:
        return (
            run("clang-format", ["-i"], cpp)
            & run("ruff", ["check", "--quiet", "--select=I", "--fix"], python)
            & run("ruff", ["format"], python)
        )
    cpp_is_formatted = run("clang-format", ["--dry-run", "--Werror"], cpp)
    return run("ruff", ["format", "--check"], python) and cpp_is_formatted


def check(files: list[Path]) -> list[str]:
    """Runs every check, and returns the names of those that failed."""
    python = with_suffix(files, ".py")
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    shell = [file for file in files if file.suffix == ".sh" or file in SHELL_SCRIPTS]
    passed = {
        "formatting (run ./dev format)": format_files(files, in_place=False),
        "ruff": run("ruff", ["check"], python),
        "shellcheck": run("shellcheck", [], shell),
        "mypy": run("mypy", [f"--python-executable={DEPS / 'tools/bin/python'}"], typed),
        "clang-tidy": tidy(with_suffix(files, ".c", ".cpp")),
    }
    return [name for name, ok in passed.items() if not ok]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev", description=__doc__)
    parser.add_argument("action", choices=["check", "format"])
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.exists() or not path.resolve().is_relative_to(ROOT):
            sys.exit(f"dev: {path} is not a file or folder of the checkout")
    files = project_files([path.resolve() for path in arguments.paths])
    if arguments.action == "format":
        sys.exit(0 if format_files(files, in_place=True) else 1)
    if failed := check(files):
        sys.exit(f"dev: lint failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
