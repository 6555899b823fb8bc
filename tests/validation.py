"""Runs the tests under the Khronos validation layer and collects what it says."""

import os
from pathlib import Path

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
    """The layer empties its file for each new instance, so child processes get another file."""

    def __init__(self, folder, create_instance):
        own = folder / "validation.log"
        os.environ.update(SETTINGS)
        os.environ[LOG_VARIABLE] = str(own)
        create_instance()
        os.environ[LOG_VARIABLE] = str(folder / "validation-children.log")
        assert own.exists(), (
            "the Vulkan validation layer was not loaded: use ./dev test, or name the folder of "
            "its manifest in VK_ADD_LAYER_PATH, or pass --no-validation"
        )
        self.own = own.open(errors="replace")

    def check(self):
        messages = self.own.read() + take_child_messages()
        assert not messages, f"the validation layer says:\n{messages[:SHOWN_CHARACTERS]}"


def take_child_messages():
    if LOG_VARIABLE not in os.environ:
        return ""
    path = Path(os.environ[LOG_VARIABLE])
    messages = path.read_text(errors="replace") if path.exists() else ""
    path.unlink(missing_ok=True)
    return messages
