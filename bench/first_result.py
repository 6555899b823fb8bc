"""`python -m bench.first_result MODEL NAME INPUT.npy`: the least that gets a user a result.

Prints the system's monotonic clock as the result arrives.
"""

import sys
import time
from pathlib import Path

import numpy as np

from bench import provider

if __name__ == "__main__":
    model, name, image = sys.argv[1:]
    session = provider.open_session(Path(model))
    session.run(None, {name: np.load(image)})
    print(time.monotonic())
