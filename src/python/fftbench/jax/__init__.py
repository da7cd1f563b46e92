"""Sharded, differentiable FFTs for JAX, with one process for each device. docs/jax.md is the manual."""

from .functions import fftn, ifftn, irfftn, rfftn
from .job import close_plans, initialize
from .plan import Plan

__all__ = ["Plan", "close_plans", "fftn", "ifftn", "initialize", "irfftn", "rfftn"]
