"""Names for the array types of this package. SciPy is slow to import, so functions import it where they use it."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
SparseMatrix: TypeAlias = "csr_array"
