import pytest

from tests.packages.clean_room import furnish


@pytest.fixture(autouse=True)
def furnished_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish()
