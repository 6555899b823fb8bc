import pytest

pytest.register_assert_rewrite("tests.packages.clean_room")
