"""The commands that build CMake and .NET projects with the locked toolchains, offline."""

from pathlib import Path

from tools.layout import DEPS

TOOLS = DEPS / "tools/bin"
DOTNET_ROOT = DEPS / "dotnet/lib/dotnet"

DOTNET_APP_VARIABLES = {
    "DOTNET_ROOT": str(DOTNET_ROOT),
    "DOTNET_EnableDiagnostics": "0",  # no sockets in /tmp
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}


def cmake_commands(source: Path, package: Path, build: Path) -> list[list[str]]:
    """They configure and build `source`, which finds the CMake package at `package`."""
    cmake = str(TOOLS / "cmake")
    configure = [
        *(cmake, f"-S{source}", f"-B{build}", "-GNinja", "--no-warn-unused-cli"),
        *("-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={package}"),
        f"-DCMAKE_MAKE_PROGRAM={TOOLS / 'ninja'}",
        f"-DCMAKE_C_COMPILER={TOOLS / 'x86_64-conda-linux-gnu-gcc'}",
        f"-DCMAKE_CXX_COMPILER={TOOLS / 'x86_64-conda-linux-gnu-g++'}",
    ]
    return [configure, [cmake, "--build", str(build)]]


def dotnet_command(verb: str, source: Path, feed: Path, output: Path, work: Path) -> list[str]:
    """`verb` is build or pack. The folder `feed` replaces every other source of packages."""
    return [
        *(str(DOTNET_ROOT / "dotnet"), verb, str(source), "--configuration=Release"),
        *(f"--source={feed}", f"--output={output}", f"--artifacts-path={work}"),
        *("--disable-build-servers", "--verbosity=quiet", "-warnaserror", "-p:NuGetAudit=false"),
    ]


def dotnet_variables(work: Path) -> dict[str, str]:
    """They keep the SDK quiet, off the network, and inside `work`."""
    return DOTNET_APP_VARIABLES | {
        "DOTNET_CLI_HOME": str(work / "home"),
        "XDG_DATA_HOME": str(work / "home"),
        "NUGET_PACKAGES": str(work / "installed"),
        "NUGET_SCRATCH": str(work / "scratch"),
        "DOTNET_CLI_TELEMETRY_OPTOUT": "true",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",  # with "1" it still looks for updates
        "DOTNET_NOLOGO": "true",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
        "DOTNET_ADD_GLOBAL_TOOLS_TO_PATH": "false",
    }
