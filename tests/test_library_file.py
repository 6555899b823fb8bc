"""What libvulkite.so asks of the machine and offers to it. Needs no binutils."""

import re
import struct
from collections import namedtuple

import pytest

from bench.provider import LIBRARY, ROOT

C_RUNTIME = {"libc", "libm", "libdl", "libpthread", "librt", "ld-linux-x86-64"}
SHT_DYNAMIC, SHT_DYNSYM, SHF_ALLOC = 6, 11, 2
DT_NEEDED, DT_RPATH, DT_RUNPATH = 1, 15, 29

Section = namedtuple("Section", "name type flags address offset size link info alignment stride")


class Elf:
    """A little-endian 64-bit ELF file."""

    def __init__(self, path):
        self.bytes = path.read_bytes()
        start, count = struct.unpack_from("<Q12xH", self.bytes, 0x28)
        headers = struct.iter_unpack("<IIQQQQIIQQ", self.bytes[start : start + 64 * count])
        self.sections = list(map(Section._make, headers))
        self.strings = self.content(self.sections[self.section(SHT_DYNSYM).link]).decode()

    def section(self, kind):
        return next(section for section in self.sections if section.type == kind)

    def content(self, section):
        return self.bytes[section.offset : section.offset + section.size]

    def string(self, offset):
        return self.strings[offset:].partition("\0")[0]

    def dynamic(self, *tags):
        entries = struct.iter_unpack("<qQ", self.content(self.section(SHT_DYNAMIC)))
        return [self.string(value) for tag, value in entries if tag in tags]

    def exports(self):
        symbols = struct.iter_unpack("<I2xH16x", self.content(self.section(SHT_DYNSYM)))
        return {self.string(name) for name, section in symbols if section}


@pytest.fixture(scope="module")
def library():
    return Elf(LIBRARY)


def test_needs_only_the_c_runtime_of_glibc_2_28(library):
    needed = {name.partition(".so")[0] for name in library.dynamic(DT_NEEDED)}
    assert "libc" in needed
    assert needed <= C_RUNTIME
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", library.strings))) <= 28


def test_no_search_path_names_the_build_machine(library):
    assert library.dynamic(DT_RPATH, DT_RUNPATH) == []
    command = Elf(LIBRARY.parent.parent / "bin/vulkite")
    assert command.dynamic(DT_RPATH, DT_RUNPATH) == ["$ORIGIN/../lib"]


def public_functions():
    header = (ROOT / "include/vulkite/vulkite.h").read_text()
    declared = set(re.findall(r"^VULKITE_API [^(]*\b(vulkite_\w+)\(", header, re.MULTILINE))
    return declared | {"CreateEpFactories", "ReleaseEpFactory"}


def test_exports_are_the_header_and_the_plugins_entry_points(library):
    assert library.exports() == public_functions()


def test_is_at_most_15_mb_stripped(library):
    loaded = [section for section in library.sections if section.flags & SHF_ALLOC]
    assert max(section.offset + section.size for section in loaded) <= 15_000_000
