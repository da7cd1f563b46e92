"""libfftbench through ctypes, with its arrays on the host or on a GPU."""

import ctypes
import functools
import json
import os
import re
from pathlib import Path

import numpy as np
from mpi4py import MPI

LIBRARY = ctypes.CDLL(str(Path(os.environ["FFTBENCH"]).parent / "libfftbench.so"))
LIBRARY.fftbench_last_error.restype = LIBRARY.fftbench_plan_config.restype = ctypes.c_char_p
Pointer, Size = ctypes.c_void_p, ctypes.c_size_t


class Block(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64 * 4) for name in ("start", "count", "stride")] + [("bytes", Size)]

    @property
    def slices(self):
        return tuple(slice(start, start + count) for start, count in zip(self.start, self.count))


class Call(ctypes.Structure):
    _fields_ = (
        ("workspace", Pointer),
        ("stream", Pointer),
        ("adjoint", ctypes.c_int),
        ("tag", ctypes.c_int64),
    )


FORWARD, INVERSE, APPLY, SET_KERNEL = range(4)


def call(name, *arguments):
    status = getattr(LIBRARY, f"fftbench_{name}")(*arguments)
    assert status == 0, f"{name} gave {status}: {LIBRARY.fftbench_last_error().decode()}"


@functools.cache
def runtime():
    """The stand-in, or else the one that the build found."""
    if "LD_PRELOAD" in os.environ:
        return ctypes.CDLL(None)
    cache = (Path(os.environ["FFTBENCH"]).parent / "CMakeCache.txt").read_text()
    return ctypes.CDLL(re.search(r"^CUDA_cudart_LIBRARY:\w+=(.*)", cache, re.MULTILINE)[1])


def cuda(name, *arguments):
    assert getattr(runtime(), f"cuda{name}")(*arguments) == 0, name


def wait_for(stream):
    not_ready = 600
    while (status := runtime().cudaStreamQuery(stream)) == not_ready:
        os.sched_yield()
    assert status == 0


def gpu_number(name):
    number = ctypes.c_int()
    cuda(name, ctypes.byref(number))
    return number.value


class Plan:
    def __init__(self, config, box=None, blocks=None):
        self.handle = Pointer()
        arguments = [Pointer(MPI._handleof(MPI.COMM_WORLD)), json.dumps(config).encode()]
        arguments += [(ctypes.c_int64 * 3)(*values) for values in box or []]
        arguments += [block and ctypes.byref(block) for block in blocks or []]
        name = "plan_create_blocks" if blocks else "plan_create_boxes" if box else "plan_create"
        call(name, *arguments, ctypes.byref(self.handle))
        self.config = json.loads(LIBRARY.fftbench_plan_config(self.handle))

    def __call__(self, name, *arguments):
        call(name, self.handle, *arguments)

    def ask(self, name, answer):
        self(name, ctypes.byref(answer))
        return answer


class Memory:
    """Full of NaN, between guards. `shared` is a collective choice; `offset` misaligns it."""

    GUARD = 256

    def __init__(self, plan, size, shared, offset=0):
        self.on_gpu = plan.config["device"] == "gpu"
        self.first, self.size = self.GUARD + offset, size
        self.image = np.full(self.first + size + self.GUARD, 255, np.uint8)
        self.start = Pointer()
        if shared:
            plan("alloc", Size(self.image.size), ctypes.byref(self.start))
        elif self.on_gpu:
            cuda("Malloc", ctypes.byref(self.start), Size(self.image.size))
        else:
            self.owner = self.image.copy()
            self.start = Pointer(self.owner.ctypes.data)
        self.pointer = Pointer(self.start.value + self.first)
        self.copy(self.start, Pointer(self.image.ctypes.data))

    def copy(self, target, source):
        if self.on_gpu:
            cuda("MemcpyAsync", target, source, Size(self.image.size), 4, None)
            wait_for(None)
        else:
            ctypes.memmove(target, source, self.image.size)

    def view(self, block, dtype):
        strides = [stride * np.dtype(dtype).itemsize for stride in block.stride]
        return np.ndarray(block.count[:], dtype, self.image, self.first, strides)

    def write(self, block, values):
        self.image[:] = 255
        self.view(block, values.dtype)[...] = values
        self.copy(self.start, Pointer(self.image.ctypes.data))

    def read(self, block, dtype):
        self.copy(Pointer(self.image.ctypes.data), self.start)
        assert (self.image[: self.first] == 255).all() and (self.image[self.first + self.size :] == 255).all()
        return self.view(block, dtype).copy()

    def has_kept_gaps(self, block, dtype):
        """As of the last read."""
        self.view(block, dtype)[...] = np.full(np.dtype(dtype).itemsize, 255, np.uint8).view(dtype)
        return (self.image == 255).all()
