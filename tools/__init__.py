"""The parts of ./dev that are written in Python."""

import sys

# Checked here, before an older Python meets syntax that it cannot read. py-rattler sets the floor.
if sys.hexversion < 0x030A0000:
    sys.exit("dev: Python 3.10 or newer is needed, and this is " + sys.version.split()[0])
