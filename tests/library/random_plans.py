"""Usage: mpirun -n P python -m mpi4py random_plans.py DEVICE [FIRST:]COUNT [MORE_BACKENDS...]

Seeded random plans through the C functions, against NumPy. Arrays have the batch and three axes.
"""

import ctypes
import itertools
import json
import random
import sys
from pathlib import Path

import numpy as np
from c_library import (
    APPLY,
    FORWARD,
    INVERSE,
    SET_KERNEL,
    Block,
    Call,
    Memory,
    Plan,
    Pointer,
    Size,
    call,
    cuda,
    gpu_number,
    wait_for,
)
from mpi4py import MPI

sys.path.append(str(Path(__file__).parents[1] / "cli"))
from scipy_reference import right_spectrum  # noqa: E402

WORLD = MPI.COMM_WORLD
RANK, RANKS = WORLD.rank, WORLD.size
WORKLOADS = ["fft", "fft", "convolve", "poisson", "transpose", "halo", "fft", "gradient"]


def random_shape(draw, device, written):
    shape = [draw.choice([1, 2, 4, 5, 6, 8, 9, 16]) if axis in written else 1 for axis in range(3)]
    if device == "cpu" and draw.random() < 0.3:
        shape[draw.choice(written)] = draw.choice([draw.randint(10, 600), 64, 96, 256, 512])
    return shape


def random_config(draw, device, workload, written):
    """With three axes, of which those that aren't written have one point."""
    shape = random_shape(draw, device, written)
    rows = draw.choice([n for n in range(1, RANKS + 1) if RANKS % n == 0])
    config = {
        "shape": shape,
        "workload": workload,
        "device": device,
        "batch": draw.choice([1, 1, 3]),
        "transform": draw.choice(["r2c", "c2c"]),
        "precision": draw.choice(["float32", "float64"]),
        "layout": draw.choice(["natural", "transposed"]),
        "norm": draw.choice(["backward", "ortho"]),
        "in_place": draw.random() < 0.3 and workload != "gradient",
        "pdims": draw.choice(["auto", [rows, RANKS // rows]]),
        "backend": draw.choice(["peer", "peer", "mpi", "mpi-p2p"] + sys.argv[3:]),
        "engine": draw.choice(["native", "vendor"]),
        "planning": "estimate",
        "chunks": draw.choice([1, 3]),
        "strides": draw.choice(["dense", "dense", "any"]),
        "overwrite_input": draw.random() < 0.3,
        "batch_axis": draw.choice(["first", "first", "last"]),
    }
    if workload == "halo":
        widths = [draw.randrange(3) if axis in written else 0 for axis in range(3)]
        config["halo"] = {"width": widths, "periodic": draw.random() < 0.5}
        config["halo"]["mode"] = draw.choice(["fill", "add"])
    some = draw.sample(written, draw.randint(1, len(written)))
    config["axes"] = written if workload in ("halo", "transpose") else draw.choice([written, some])
    if workload == "fft" and draw.random() < 0.4:
        config["kinds"] = [draw.choice(["dct2", "dct3", "dct4", "dst1"]) for _ in config["axes"]]
        config["kinds"][draw.randrange(len(config["axes"]))] = "fft"
    if workload == "fft" and draw.random() < 0.3:
        config["cutoff"] = "2/3"
    if workload == "convolve":
        config["convolution"] = draw.choice(["circular", "linear"])
        config["kernel_shape"] = [draw.choice([1, config["batch"]])] + [
            draw.randint(1, n) if axis in config["axes"] else draw.choice([1, n])
            for axis, n in enumerate(shape)
        ]
    return config


def as_written(config, written):
    asked = config | {"shape": [config["shape"][axis] for axis in written]}
    asked["axes"] = [written.index(axis) for axis in config["axes"]]
    if "halo" in config:
        asked["halo"] = config["halo"] | {"width": [config["halo"]["width"][axis] for axis in written]}
    if "kernel_shape" in config:
        asked["kernel_shape"] = [config["kernel_shape"][axis + 1] for axis in (-1, *written)]
    return asked


def random_pencils(draw, shape):
    """With any cuts, in any order of ranks."""
    rows = draw.choice([n for n in range(1, RANKS + 1) if RANKS % n == 0])
    cuts = [
        [0, *sorted(draw.randint(0, n) for _ in range(parts - 1)), n]
        for n, parts in zip(shape, (rows, RANKS // rows))
    ]
    boxes = [
        ([top, left, 0], [bottom - top, right - left, shape[2]])
        for top, bottom in itertools.pairwise(cuts[0])
        for left, right in itertools.pairwise(cuts[1])
    ]
    draw.shuffle(boxes)
    return boxes


def block_with_gaps(draw, batch, box, growth=(0, 0, 0)):
    start = [0] + [first - width for first, width in zip(box[0], growth)]
    count = [batch] + [n + 2 * width if 0 not in box[1] else n for n, width in zip(box[1], growth)]
    block, stride = Block(tuple(start), tuple(count)), draw.choice([1, 1, 1, 2])
    for dim in draw.choice([[3, 2, 1, 0], [3, 2, 1, 0], [0, 3, 2, 1], draw.sample(range(4), 4)]):
        block.stride[dim] = stride
        stride *= max(1, count[dim]) + draw.choice([0, 0, 1, 4])
    return block


def random_blocks(draw, own, asked, config):
    """For either end, or both."""

    def box_in(shape):
        return draw.choice([random_boxes, random_pencils])(draw, shape)[RANK]

    box = box_in(config["shape"])
    blocks = [block_with_gaps(own, config["batch"], box)]
    if "halo" in config:
        blocks.append(block_with_gaps(own, config["batch"], box, config["halo"]["width"]))
        blocks = blocks[::-1] if config["halo"]["mode"] == "add" else blocks
    else:
        plain = Plan(asked)
        stops = [axis.stop for axis in plain.ask("output_block", Block()).slices]
        plain("plan_destroy")
        batch, *shape = np.max(WORLD.allgather(stops), axis=0).tolist()
        is_alike = shape == config["shape"] and draw.random() < 0.5
        blocks.append(block_with_gaps(own, batch, box if is_alike else box_in(shape)))
    return draw.choice([blocks, blocks, [blocks[0], None], [None, blocks[1]]])


def lie_alike(a, b):
    def where(block):
        strides = [stride for stride, n in zip(block.stride, block.count) if n > 1]
        return 0 not in block.count and (block.slices, strides)

    return where(a) == where(b)


def is_dense(block, config):
    order = [1, 2, 3, 0] if config["batch_axis"] == "last" else [0, 1, 2, 3]
    dense = Block(block.start, block.count)
    for place, dim in enumerate(order):
        dense.stride[dim] = int(np.prod([block.count[later] for later in order[place + 1 :]]))
    return lie_alike(block, dense)


def check_query(asked, plan):
    blocks, workspace = [Block(), Block()], Size()
    call("query", json.dumps(asked).encode(), RANKS, RANK, *map(ctypes.byref, [*blocks, workspace]))
    for name, foretold in zip(("input_block", "output_block"), blocks):
        block = plan.ask(name, Block())
        assert lie_alike(foretold, block) and foretold.bytes == block.bytes
    assert workspace.value >= plan.ask("workspace_bytes", Size()).value


def random_boxes(draw, shape):
    """By cutting boxes in two, so some are empty."""
    boxes = [([0, 0, 0], list(shape))]
    while len(boxes) < RANKS:
        start, count = boxes.pop(draw.randrange(len(boxes)))
        axis = draw.randrange(3)
        cut = draw.randint(0, count[axis])
        low, high = (list(start), list(count)), (list(start), list(count))
        low[1][axis], high[0][axis], high[1][axis] = cut, start[axis] + cut, count[axis] - cut
        boxes += [low, high]
    draw.shuffle(boxes)
    return boxes


def padded(config, field, block):
    for axis, width in enumerate([0, *config["halo"]["width"]]):
        taken = np.arange(block.slices[axis].start, block.slices[axis].stop)
        inside = (taken >= 0) & (taken < field.shape[axis]) | config["halo"]["periodic"]
        assert taken.size == 0 or taken[0] >= -width
        field = field.take(taken, axis, mode="wrap") * inside.reshape([-1] + [1] * (3 - axis))
    return field


def times_mirrored(config, shape, block):
    """How many cells of all ranks' padded blocks stand for each cell."""
    numbers = padded(config, 1 + np.arange(np.prod(shape)).reshape(shape), block)
    counts = np.bincount(numbers.ravel(), minlength=1 + np.prod(shape))
    return WORLD.allreduce(counts[1:]).reshape(shape)


def slope(shape, axis):
    k = np.fft.fftfreq(shape[axis], 1 / shape[axis])
    return 1j * np.where(2 * abs(k) > shape[axis] - 0.5, 0, k).reshape([-1] + [1] * (3 - axis))


def expected(config, field, kernel, block):
    axes = [axis + 1 for axis in config["axes"]]
    workload, real = config["workload"], config["transform"] == "r2c"
    if workload == "fft":
        return right_spectrum(field, config | {"axes": axes})[block.slices]
    if workload == "transpose":
        return field[block.slices]
    if workload == "halo":
        return padded(config, field, block)
    sizes = [field.shape[axis] for axis in axes]
    if workload == "convolve":
        if config["convolution"] == "linear":
            sizes = [n + kernel.shape[axis] - 1 for n, axis in zip(sizes, axes)]
        factor = np.fft.fftn(kernel, sizes, axes)
    else:
        squares = sum(
            np.fft.fftfreq(n, 1 / n).reshape([-1] + [1] * (3 - axis)) ** 2 for n, axis in zip(sizes, axes)
        )
        factor = -1 / np.where(squares == 0, np.inf, squares)
    spectrum = np.fft.fftn(field, sizes, axes) * factor
    if workload == "gradient":
        spectrum = np.concatenate(
            [spectrum * slope(field.shape, axis) * (axis in axes) for axis in (1, 2, 3)]
        )
    result = np.fft.ifftn(spectrum, axes=axes)[block.slices]
    return result.real if real else result


def random_plan(draw, own, device, workload):
    """The plan, its config with three axes, and whether its arrays' gaps are the caller's."""
    written = draw.choice([[0, 1, 2], [0, 1, 2], [0, 2], [2]])
    config = random_config(draw, device, workload, written)
    asked, box, blocks = as_written(config, written), None, None
    split = draw.choice(["ours", "ours", "box", "bricks", "blocks", "blocks"])
    if split == "box" and config.get("halo", {}).get("mode") != "add":
        box = random_boxes(draw, config["shape"])[RANK]
    if split == "bricks" and workload != "halo":
        asked["bricks"] = draw.sample([RANKS, 1, 1][: len(written)], len(written))
    if RANK == 0:
        print(asked, split, flush=True)
    if split == "blocks":
        blocks = random_blocks(draw, own, asked, config)
    plan = Plan(asked, box, blocks)
    source, target = plan.ask("input_block", Block()), plan.ask("output_block", Block())
    assert not box or 0 in box[1] or (source.start[1:], source.count[1:]) == box
    is_plain = config["strides"] == "dense" and not config["in_place"]
    for given, block in zip(blocks or [None, None], (source, target)):
        assert lie_alike(given, block) if given else not is_plain or is_dense(block, config)
    if not box and not blocks and asked["pdims"] != "auto" and config["strides"] == "dense":
        check_query(asked, plan)
    return plan, plan.config | config | {"cutoff": plan.config["cutoff"]}, is_plain


def inner_product(a, b):
    return WORLD.allreduce(np.vdot(a.astype(complex), b.astype(complex)).real)


def check(seed, device):
    draw = random.Random(seed)
    own = random.Random(seed * 100 + RANK)
    gpu = RANKS - 1 - RANK  # Not the one that the command would pick.
    if device == "gpu":
        gpu %= gpu_number("GetDeviceCount")
        cuda("SetDevice", gpu)
    if RANK == 0:
        print(f"seed {seed}:", end=" ")
    plan, config, keeps_gaps = random_plan(draw, own, device, WORKLOADS[seed % len(WORKLOADS)])
    adds = (config.get("halo") or {}).get("mode") == "add"
    scalar = np.dtype(config["precision"])
    complex_type = np.result_type(scalar, np.complex64)
    dtype = scalar if config["transform"] == "r2c" else complex_type
    is_fft = config["workload"] == "fft"
    result_type = complex_type if is_fft else dtype
    tolerance = 100 * np.finfo(scalar).eps

    def assert_close(values, wanted):
        size = max(1, *WORLD.allgather(np.abs(wanted).max(initial=0)))
        np.testing.assert_allclose(values, wanted, 0, tolerance * size)

    def noise(shape, dtype, seed):
        parts = np.random.default_rng(seed).random([2, *shape]) - 0.5
        return (parts[0] if dtype == scalar else parts[0] + 1j * parts[1]).astype(dtype)

    def memory(size):
        return Memory(plan, size, draw.random() < 0.5, own.choice([0, 0, 1, 3]) * alignment)

    alignment = complex_type.itemsize if device == "gpu" else scalar.itemsize
    source, target = plan.ask("input_block", Block()), plan.ask("output_block", Block())
    covered = WORLD.allreduce(np.prod((target if adds else source).count[:]))
    assert covered == config["batch"] * np.prod(config["shape"])
    options, workspace, stream = Call(tag=seed), None, Pointer()
    if draw.random() < 0.6:
        workspace = Memory(plan, plan.ask("workspace_bytes", Size()).value, draw.random() < 0.5, 16)
        if draw.random() < 0.5:
            plan("set_workspace", workspace.pointer)
        else:
            options.workspace = workspace.pointer
    if device == "gpu" and draw.random() < 0.6:
        cuda("StreamCreateWithPriority", ctypes.byref(stream), 1, 0)
        if draw.random() < 0.5:
            plan("set_stream", stream)
        else:
            options.stream = stream

    def execute(operation, given, result, adjoint=False):
        if workspace:  # As another plan that shares it would.
            workspace.write(Block(), np.array(0, np.uint8))
        options.adjoint = adjoint
        plan("execute", operation, given.pointer, result and result.pointer, ctypes.byref(options))
        if stream:
            wait_for(stream)
        if workspace:
            workspace.read(Block(), np.uint8)

    def run(operation, values, adjoint=False):
        """On new memory."""
        ends = [(source, dtype), (target, result_type)]
        is_back = (operation == INVERSE) != adjoint
        (read, read_type), (written, written_type) = ends[::-1] if is_back else ends
        first = memory(read.bytes)
        second = first if config["in_place"] and draw.random() < 0.8 else memory(written.bytes)
        first.write(read, values)
        execute(operation, first, second, adjoint)
        result = second.read(written, written_type)
        assert not keeps_gaps or second.has_kept_gaps(written, written_type)
        if second is not first and not (is_back and config["overwrite_input"]):
            np.testing.assert_array_equal(first.read(read, read_type), values)
            assert first.has_kept_gaps(read, read_type)
        return result

    def check_adjoint(operation, x, result):
        size = np.sqrt(inner_product(result, result) / WORLD.allreduce(result.size))
        y = (result + (size or 1) * noise(result.shape, result.dtype, own.randrange(99))).astype(result.dtype)
        back = run(operation, y, adjoint=True)
        scale = max(inner_product(y, y), np.sqrt(inner_product(x, x) * inner_product(back, back)))
        assert abs(inner_product(result, y) - inner_product(x, back)) <= tolerance * scale

    for with_adjoints in (False, True):
        field, kernel = noise([config["batch"], *config["shape"]], dtype, draw.randrange(99)), None
        if config["workload"] == "convolve":
            kernel, block = noise(config["kernel_shape"], dtype, seed), plan.ask("kernel_block", Block())
            taps = memory(block.bytes)
            taps.write(block, kernel[block.slices])
            execute(SET_KERNEL, taps, None)
        given = padded(config, field, source) if adds else field[source.slices]
        result = run(FORWARD if is_fft else APPLY, given)
        summed = field * times_mirrored(config, field.shape, source) if adds else field
        assert_close(result, expected(config, summed, kernel, target))
        if with_adjoints:
            check_adjoint(FORWARD if is_fft else APPLY, given, result)
        if not is_fft:
            continue
        back = run(INVERSE, result)
        if config["cutoff"]:  # The field has lost its dropped modes, and no others.
            assert_close(run(FORWARD, back), result)
        else:
            assert_close(back, given)
        if with_adjoints:  # Also where no real field has this spectrum.
            spectrum = noise(result.shape, result_type, own.randrange(99))
            check_adjoint(INVERSE, spectrum, run(INVERSE, spectrum))
    plan("plan_destroy")
    assert device == "cpu" or gpu_number("GetDevice") == gpu


if __name__ == "__main__":
    for number in range(*map(int, sys.argv[2].split(":"))):
        check(number, sys.argv[1])
    print("passed")
