"""Fast distributed 3D FFTs on MPI and CUDA. docs/library.md is the manual."""

from ._engine import version as __version__
from .plan import Plan, Query, query

__all__ = ["Plan", "Query", "__version__", "query"]
