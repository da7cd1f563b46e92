"""Fast distributed 3D FFTs on MPI and CUDA. docs/library.md is the manual."""

# First, so that a conda environment's libstdc++ is loaded. The engine's may be too old for later imports.
import numpy  # noqa: F401

from ._engine import version as __version__
from .plan import Plan, Query, query

__all__ = ["Plan", "Query", "__version__", "query"]
