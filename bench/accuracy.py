"""How near a result must be to its reference."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The largest relative L2 error, by NumPy's name for the type.
TOLERANCES = {"float32": 1e-4, "float16": 1e-2}


def relative_error(actual: NDArray[Any], expected: NDArray[Any]) -> float:
    reference = expected.astype(np.float64).ravel()
    if not reference.any():
        raise ValueError("the reference is all zeros, which proves nothing")
    return float(np.linalg.norm(actual.ravel() - reference) / np.linalg.norm(reference))
