"""How the innermost loops are compiled."""

from typing import Any

from numba import njit

# For functions that allocate nothing. Numba otherwise counts references to every array that is passed to a
# helper, atomically, which in a loop over characters or tokens costs several times the work itself.
# Numba's cache only watches a function's own file: after editing a helper elsewhere, delete the *.nb? files.
_UNCOUNTED: dict[str, Any] = {"_nrt": False}
kernel = njit(cache=True, **_UNCOUNTED)
inlined = njit(inline="always", **_UNCOUNTED)
