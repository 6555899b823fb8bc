"""What vulkite.dll and vulkite.exe ask of Windows and offer to it."""

import re
import subprocess

from tests.test_library_file import public_functions
from tests.windows.wine import BUILD
from tools.layout import DEPS

LIBRARY = BUILD / "bin/vulkite.dll"
COMMAND = BUILD / "bin/vulkite.exe"


def headers(file):
    objdump = DEPS / "mingw/bin/x86_64-w64-mingw32-objdump"
    return subprocess.check_output([objdump, "--private-headers", file], text=True)


def imports(file):
    """Other than the C runtime that is a part of Windows."""
    names = {name.lower() for name in re.findall(r"DLL Name: (\S+)", headers(file))}
    return {name for name in names if not name.startswith("api-ms-win-crt-")}


def test_imports_no_graphics_onnxruntime_or_compiler_runtime():
    assert imports(LIBRARY) == {"kernel32.dll"}
    assert imports(COMMAND) == {"kernel32.dll", "vulkite.dll"}


def test_exports_are_the_header_and_the_plugins_entry_points():
    table = headers(LIBRARY).partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
    assert {line.split()[-1] for line in table.splitlines()[2:]} == public_functions()


def test_is_at_most_15_mb():
    assert LIBRARY.stat().st_size <= 15_000_000
