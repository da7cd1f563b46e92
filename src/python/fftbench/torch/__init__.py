"""Distributed, differentiable FFTs for PyTorch's DTensors and local tensors. docs/torch.md is the manual."""

from .functions import fftn, ifftn, irfftn, rfftn
from .job import initialize
from .plan import Plan
from .shards import close_plans

__all__ = ["Plan", "close_plans", "fftn", "ifftn", "initialize", "irfftn", "rfftn"]
