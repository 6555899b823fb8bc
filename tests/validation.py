"""Runs the tests under the Khronos validation layer and collects what it says."""

import os
import re
import subprocess

LOG_VARIABLE = "VK_KHRONOS_VALIDATION_LOG_FILENAME"
SETTINGS = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true",
    # Without this the layer sees copies but not what shaders read and write.
    "VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "true",
    "VK_KHRONOS_VALIDATION_REPORT_FLAGS": "error,warn",
    "VK_KHRONOS_VALIDATION_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG",
    # The layer would otherwise fall silent after ten messages of a kind, and later tests pass.
    "VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT": "false",
    "VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING": "false",
}
SHOWN_CHARACTERS = 4000


class ValidationLog:
    """This process's messages go to a file. Its children's go to their standard output.

    Children cannot share the file: the layer empties it for each new instance, and announces it
    on standard output.
    """

    def __init__(self, folder, create_instance):
        path = folder / "validation.log"
        os.environ.update(SETTINGS)
        os.environ[LOG_VARIABLE] = str(path)
        try:
            create_instance()
        finally:
            del os.environ[LOG_VARIABLE]
        assert path.exists(), (
            "the Vulkan validation layer was not loaded: use ./dev test, or name the folder of "
            "its manifest in VK_ADD_LAYER_PATH, or pass --no-validation"
        )
        self.file = path.open(errors="replace")

    def check(self):
        messages = self.file.read()
        assert not messages, f"the validation layer says:\n{messages[:SHOWN_CHARACTERS]}"


def run_child(command, *, status=0, environment=None, **options):
    """Runs a process to its end. It must give `status`, and nothing for the layer to say."""
    process = subprocess.run(
        command,
        env=os.environ | {name: str(value) for name, value in (environment or {}).items()},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
        **options,
    )
    return checked(process, status)


def checked(process, status):
    """Any status will do if that is None."""
    output = process.stdout + process.stderr
    assert not re.search("Validation (Error|Warning)", output), output[:SHOWN_CHARACTERS]
    assert status in (None, process.returncode), f"exit status {process.returncode}\n{output}"
    return process
