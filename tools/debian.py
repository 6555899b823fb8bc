"""Unpacks packages of one Debian release into a folder. The system is left as it is."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "trixie"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
# Of a source package, only these are unpacked.
SOURCE_FOLDERS = {"wine": ["include", "libs/vkd3d"]}


def mirror() -> str:
    """The one in VULKITE_DEBIAN_MIRROR, or else the machine's own."""
    listing = ["apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI) $(RELEASE)"]
    own = f"/debian/ {platform.freedesktop_os_release().get('VERSION_CODENAME')}"
    lines = subprocess.check_output(listing, text=True).splitlines()
    found = next((line.split()[0] for line in lines if line.endswith(own)), None)
    if address := os.environ.get("VULKITE_DEBIAN_MIRROR") or found:
        return address
    sys.exit("dev: apt knows no mirror of Debian; name one in VULKITE_DEBIAN_MIRROR")


def prepare_apt(state: Path, kind: str) -> list[str]:
    """The command of an apt that knows only RELEASE. `kind` is deb or deb-src."""
    for folder in ("lists/partial", "parts"):
        (state / folder).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text(
        f"{kind} [arch=amd64 signed-by={KEYRING}] {mirror()} {RELEASE} main\n"
    )
    settings = {
        "Dir::State": state,
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "parts",
        "Acquire::Languages": "none",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update", "--error-on=any"], stdout=sys.stderr, check=True)
    return apt


def download(package: str, folder: Path) -> None:
    name = package.removeprefix("src:")
    verb = ["download"] if name == package else ["source", "--download-only"]
    with tempfile.TemporaryDirectory() as scratch:
        state, files = Path(scratch), Path(scratch, "files")
        files.mkdir()
        if os.geteuid() == 0:  # apt then downloads as a user of its own
            state.chmod(0o755)
            shutil.chown(files, "_apt")
        apt = prepare_apt(state, "deb" if name == package else "deb-src")
        subprocess.run([*apt, *verb, name], cwd=files, stdout=sys.stderr, check=True)
        draft = folder.with_name(state.name)
        shutil.copytree(files, draft)
        draft.rename(folder)


def unpack(package: str, prefix: Path, cache: Path) -> None:
    if not shutil.which("apt-get") or not Path(KEYRING).exists():
        sys.exit(f"dev: Debian's {package} is needed; install apt and debian-archive-keyring")
    folder = cache / RELEASE / package.replace(":", "-")
    if not folder.exists():
        download(package, folder)
    prefix.mkdir(exist_ok=True)
    if package.startswith("src:"):
        members = [f"*/{name}" for name in SOURCE_FOLDERS[package.removeprefix("src:")]]
        options = ["--strip-components=1", "--wildcards", "--no-wildcards-match-slash"]
        archive = next(folder.glob("*.orig.tar.xz"))
        subprocess.run(["tar", "-xf", archive, "-C", prefix, *options, *members], check=True)
    else:
        subprocess.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), prefix], check=True)
