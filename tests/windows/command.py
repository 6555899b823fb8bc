"""Runs vulkite.exe from an app's folder, in a working directory of its own."""

import json

import pytest


class Command:
    def __init__(self, wine, program):
        self.wine = wine
        self.program = program

    def __call__(self, *arguments, **options):
        return self.wine.run(self.program, *arguments, **options)

    def report(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def refusal(self, *arguments, status=1, **options):
        return self(*arguments, status=status, **options).stderr


@pytest.fixture
def vulkite(wine, app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(wine, app / "vulkite.exe")
