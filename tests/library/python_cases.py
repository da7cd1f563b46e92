"""What test_python_package.py runs on every rank, once it has installed the package."""

import ctypes
import gc
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import fftbench
import numpy as np
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal

WORLD = MPI.COMM_WORLD
FIELD = np.random.default_rng(1).random((6, 9, 10))
SPECTRUM = np.fft.rfftn(FIELD)
LAST = WORLD.rank == WORLD.size - 1


def plan_for(**keys):
    return fftbench.Plan(WORLD, **{"shape": FIELD.shape, "precision": np.float64, **keys})


def assert_close(values, wanted):
    assert_allclose(values, wanted, 0, 1e-11)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("layout", ["natural", "transposed"])
@pytest.mark.parametrize("backend", ["peer", "mpi"])
def test_any_array_works_and_without_out_none_is_changed(backend, layout, in_place):
    with plan_for(backend=backend, layout=layout, in_place=in_place) as plan:
        block, bins = FIELD[plan.input_slices], SPECTRUM[plan.output_slices]
        own, own_bins = plan.empty_input(), plan.empty_output()
        own[...], own_bins[...] = block, bins
        frozen = np.broadcast_to(bins.copy(), bins.shape)
        for x in (block, block.copy(), np.asfortranarray(block), own):
            assert_close(plan.forward(x), bins)
            assert_array_equal(x, block)
        for spectrum in (bins.copy(), own_bins, frozen):
            assert_close(plan.inverse(spectrum), block)
            assert_array_equal(spectrum, bins)
        for out in (own_bins, np.empty_like(bins), np.empty_like(bins, order="F")):
            assert plan.forward(block.copy(), out=out) is out
            assert_close(out, bins)
            assert_close(plan.inverse(out, out=own), block)
        assert_close(plan.inverse(frozen, out=own), block)
        assert_array_equal(frozen, bins)


def test_in_place_the_spectrum_lies_over_the_field():
    with plan_for(in_place=True) as plan:
        x = plan.empty_input()
        spectrum = plan.empty_output(over=x)
        x[...] = FIELD[plan.input_slices]
        assert_close(plan.forward(x, out=spectrum), SPECTRUM[plan.output_slices])
        assert np.shares_memory(x, spectrum)


def test_a_convolution_of_a_batch_of_planes_on_the_callers_boxes():
    columns = slice(10 * WORLD.rank // WORLD.size, 10 * (WORLD.rank + 1) // WORLD.size)
    kernel = FIELD[:1, :3, :2]
    keys = {"shape": (9, 10), "batch": 6, "workload": "convolve", "kernel_shape": (3, 2)}
    with plan_for(box=np.s_[0:9, columns], **keys) as plan:
        assert plan.input_slices == plan.output_slices == np.s_[0:6, 0:9, columns]
        plan.set_kernel(kernel[plan.kernel_slices])
        wanted = np.fft.ifft2(np.fft.fft2(FIELD) * np.fft.fft2(kernel, (9, 10))).real
        assert_close(plan.apply(FIELD[plan.input_slices]), wanted[plan.output_slices])


@pytest.mark.parametrize("transform", ["r2c", "c2c"])
@pytest.mark.parametrize("shape", [(8,), (1,), (32, 32), (2, 7), (1, 4), (1, 1, 1)])
def test_lines_and_planes_with_the_defaults(shape, transform):
    x = np.arange(1.0, 1 + np.prod(shape)).reshape(shape) + (0j if transform == "c2c" else 0)
    with plan_for(shape=shape, transform=transform) as plan:
        assert WORLD.allreduce(x[plan.input_slices].size) == x.size
        spectrum = plan.forward(x[plan.input_slices])
        wanted = np.fft.fftn(x) if transform == "c2c" else np.fft.rfftn(x)
        assert_allclose(spectrum, wanted[plan.output_slices], 0, 1e-9)
        assert_close(plan.inverse(spectrum), x[plan.input_slices])


def test_no_rank_is_idle_on_a_large_plane():
    with plan_for(shape=(2048, 2048)) as plan:
        assert plan.empty_input().size > 0 and plan.empty_output().size > 0


def test_every_workload_splits_the_field_alike():
    splits = set()
    for keys in ({}, {"workload": "halo"}, {"workload": "gradient"}, {"batch": 3}, {"precision": "float32"}):
        with plan_for(shape=(32, 32, 32), **keys) as plan:
            splits.add(repr(plan.input_slices[-3:]))
    assert len(splits) == 1


@pytest.mark.parametrize("backend", ["peer", "mpi"])
def test_ghost_cells_keep_their_values(backend):
    source = np.tile([0.0, 1, 0, -1], (2, 1))
    with plan_for(shape=source.shape, workload="poisson", backend=backend) as plan:
        block = source[plan.input_slices]
        u = np.full(np.add(block.shape, 2), 7.0)
        plan.apply(block, out=u[1:-1, 1:-1])
        assert_close(u, np.pad(-block, 1, constant_values=7))


@pytest.mark.parametrize("mode", ["fill", "add"])
def test_halos_are_exchanged_where_they_lie(mode):
    with plan_for(workload="halo", halo={"width": 2, "mode": mode}) as plan:
        slices = plan.output_slices if mode == "fill" else plan.input_slices
        indices = np.ix_(*(np.arange(axis.start, axis.stop) % n for axis, n in zip(slices, FIELD.shape)))
        u = FIELD[indices].copy()
        interior = u[2:-2, 2:-2, 2:-2]
        if mode == "fill":
            u[...] = np.pad(interior, 2)
            assert_array_equal(plan.apply(interior, out=u), FIELD[indices])
        else:
            sums = np.zeros(FIELD.shape)
            np.add.at(sums, indices, u)
            assert_close(plan.apply(u, out=interior), WORLD.allreduce(sums)[plan.output_slices])


@pytest.mark.parametrize("backend", ["peer", "mpi"])
@pytest.mark.parametrize(("n", "transform"), [(96, "c2c"), (128, "c2c"), (192, "r2c")])
def test_large_arrays_are_dense_and_an_inverse_keeps_its_input(n, transform, backend):
    field = np.random.default_rng(3).random((n, n, n)) + (0j if transform == "c2c" else 0)
    with plan_for(shape=field.shape, transform=transform, backend=backend) as plan:
        spectrum, back = plan.forward(field[plan.input_slices]), plan.empty_input()
        assert spectrum.flags.c_contiguous and back.flags.c_contiguous
        kept = spectrum.copy()
        assert np.abs(plan.inverse(spectrum, out=back) - field[plan.input_slices]).max() < 1e-13
        assert np.array_equal(spectrum, kept)
        wanted = np.fft.fftn(field) if transform == "c2c" else np.fft.rfftn(field)
        assert np.abs(spectrum - wanted[plan.output_slices]).max() < 1e-8


def test_a_batch_that_comes_last():
    field = np.random.default_rng(3).random((3, 3, 3, 3))
    with plan_for(shape=(3, 3, 3), batch=3, batch_axis="last") as plan:
        spectrum = plan.forward(field[plan.input_slices])
        assert spectrum.flags.c_contiguous
        assert_close(spectrum, np.fft.rfftn(field, axes=(0, 1, 2))[plan.output_slices])


def share(n):
    return slice(n * WORLD.rank // WORLD.size or None, None if LAST else n * (WORLD.rank + 1) // WORLD.size)


def test_a_transpose_between_any_two_splits_with_open_ends():
    box, out_box = np.s_[:, :, share(10)], np.s_[share(6), :, :]
    with plan_for(box=box, out_box=out_box, workload="transpose") as plan:
        assert_array_equal(plan.apply(FIELD[box]), FIELD[out_box])
        assert_array_equal(plan.apply(FIELD[out_box], adjoint=True), FIELD[box])


def test_the_adjoint_of_forward_is_an_unscaled_inverse():
    with plan_for(transform="c2c") as plan:
        wanted = np.fft.ifftn(FIELD, norm="forward")[plan.input_slices]
        assert_close(plan.forward(FIELD[plan.output_slices] + 0j, adjoint=True), wanted)


def test_a_query_foretells_the_plan():
    keys = {"shape": FIELD.shape, "pdims": [1, WORLD.size], "layout": "transposed"}
    found = fftbench.query(WORLD.size, WORLD.rank, **keys)
    with fftbench.Plan(WORLD, **keys) as plan:
        assert (found.input_slices, found.output_slices) == (plan.input_slices, plan.output_slices)
        assert found.workspace_bytes >= plan.workspace_bytes


def test_arrays_in_another_byte_order_unaligned_reversed_or_masked():
    x = np.array([1.0, 2, 3, 5])
    unaligned = np.frombuffer(b"." + x.tobytes(), offset=1)
    with fftbench.Plan(MPI.COMM_SELF, shape=[4], precision="float64") as plan:
        for same in (x.astype(">f8"), unaligned, x[::-1].copy()[::-1], np.ma.array(x)):
            assert_close(plan.forward(same), [11, -2 + 3j, -3])
        assert_close(plan.forward(np.broadcast_to(2.0, 4)), [8, 0, 0])
        assert_close(plan.forward(x, out=np.zeros(3, ">c16")), [11, -2 + 3j, -3])
        with pytest.raises(ValueError, match="masked"):
            plan.forward(np.ma.masked_equal(x, 3))


def test_an_array_that_refuses_dlpack_is_refused_on_every_rank():
    class Conjugated(Foreign):
        def __dlpack__(self, **options):
            raise BufferError("it has the conjugate bit")

    with plan_for() as plan:
        block = FIELD[plan.input_slices].copy()
        with pytest.raises(ValueError, match="conjugate bit"):
            plan.forward(Conjugated(block) if LAST else block)
        assert_close(plan.forward(Foreign(block)), SPECTRUM[plan.output_slices])


def test_threads_take_turns_on_one_rank():
    fields = np.random.default_rng(4).random((40, 24, 24, 24))
    keys = {"shape": fields.shape[1:], "precision": "float64"}
    with fftbench.Plan(MPI.COMM_SELF, **keys) as plan, ThreadPoolExecutor(2) as pool:
        assert_close(list(pool.map(plan.forward, fields)), np.fft.rfftn(fields, axes=(1, 2, 3)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_the_result():
    field = np.random.default_rng(5).random((64, 64, 64))
    with fftbench.Plan(MPI.COMM_SELF, shape=field.shape, precision="float64", threads=2) as plan:
        spectrum = plan.forward(field)
        if (child := os.fork()) == 0:
            signal.alarm(60)
            try:
                os._exit(0 if np.allclose(plan.forward(field), spectrum) else 1)
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0


def test_a_second_plan_starts_no_threads():
    with plan_for(threads=2, shape=(64, 64, 64)) as first:
        first.forward(first.empty_input())
        threads = len(os.listdir("/proc/self/task"))
        with plan_for(threads=2, shape=(48, 64, 64)) as second:
            second.forward(second.empty_input())
            assert len(os.listdir("/proc/self/task")) == threads


def test_a_plan_on_the_cpu_loads_no_cuda_library():
    with plan_for(), open("/proc/self/maps") as maps:
        assert not re.findall(r"lib(?:cuda|cufft|nccl|nvrtc)\S*", maps.read())


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_narrow_wire_takes_any_scale(scale):
    with plan_for(wire="float16", backend="mpi", input_bound=1) as plan:
        spectrum = plan.forward(scale * FIELD[plan.input_slices])
        assert_allclose(spectrum / scale, SPECTRUM[plan.output_slices], 0, 0.02)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda x: x[:, :, 1:], "has the shape"),
        (lambda x: x.astype(np.float32), "dtype float64"),
        (lambda x: x.tolist(), "must be an array"),
        (lambda x: None, "must be an array"),
    ],
)
def test_one_ranks_wrong_array_is_every_ranks_value_error(spoil, words):
    with plan_for() as plan:
        block = FIELD[plan.input_slices].copy()
        with pytest.raises(ValueError, match=f"on rank {WORLD.size - 1}, the input array .*{words}"):
            plan.forward(spoil(block) if LAST else block)
        assert_close(plan.forward(block), SPECTRUM[plan.output_slices])
    with pytest.raises(ValueError, match="closed"):
        plan.forward(block)


def test_bad_keys():
    with pytest.raises(ValueError, match="Did you mean"):
        plan_for(layuot="natural")
    with pytest.raises(ValueError, match="no value for a config"):
        plan_for(batch=object() if LAST else 1)
    with pytest.raises(RuntimeError, match="needs FFTW"):
        plan_for(engine="vendor")


def mappings():
    with open("/proc/self/maps") as maps:
        return maps.read().count("/fftbench-")


def test_arrays_that_outlive_their_plans_go_while_another_plan_lives():
    with plan_for() as lasting:
        before = mappings()
        for _ in range(20):
            with plan_for() as plan:
                kept = plan.empty_input()
        del kept
        lasting.forward(FIELD[lasting.input_slices])
        assert mappings() <= before + 3 * WORLD.size  # Its own workspace.


def test_arrays_outlive_their_plan_and_are_freed_when_unused():
    with plan_for() as plan:
        kept = plan.empty_input()
        for _ in range(20):
            plan.empty_output()
        assert mappings() <= 4 * WORLD.size
    kept[...] = 1
    assert kept.sum() == kept.size
    del kept
    assert mappings() == 0


def test_the_collector_waits_for_no_other_rank():
    plans = [plan_for()]
    plans[0].forward(plans[0].empty_input())
    for rank in range(WORLD.size):
        if rank == WORLD.rank:
            plans.clear()
            gc.collect()
        WORLD.barrier()
    assert not plans


@pytest.mark.parametrize(
    ("shape", "keys"),
    [
        ((3 << 19,), {}),
        ((1048583,), {"precision": "float32"}),
        ((1048583, 2), {"transform": "c2c"}),
        ((1 << 21, 2), {"axes": [0]}),
    ],
)
def test_long_lines_without_fftw(shape, keys):
    with plan_for(shape=shape, **keys) as plan:
        x = plan.empty_input()
        x[...] = np.random.default_rng(2).random(shape) - 0.5
        wanted = (np.fft.fftn if np.iscomplexobj(x) else np.fft.rfftn)(x, axes=plan.config["axes"])
        spectrum, limit = plan.forward(x), 10 * np.finfo(x.dtype).eps
        assert np.linalg.norm(spectrum - wanted) < limit * np.linalg.norm(wanted)
        assert np.linalg.norm(plan.inverse(spectrum) - x) < limit * np.linalg.norm(x)


class Foreign:
    """Another library's GPU array: DLPack is all that it offers."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


Pointer = ctypes.c_void_p


class Tensor(ctypes.Structure):
    """DLPack's."""

    _fields_ = (
        ("data", Pointer),
        ("device_ndim_and_dtype", ctypes.c_int * 4),
        ("shape", Pointer),
        ("strides", Pointer),
        ("byte_offset", ctypes.c_uint64),
    )


def tensor_in(capsule):
    ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.POINTER(Tensor)
    return ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor")[0]


def cuda(name, *arguments):
    assert "LD_PRELOAD" in os.environ
    while (status := getattr(ctypes.CDLL(None), f"cuda{name}")(*arguments)) == 600:  # Not ready.
        os.sched_yield()
    assert status == 0


def new_stream():
    stream = Pointer()
    cuda("StreamCreateWithPriority", ctypes.byref(stream), 1, 0)
    return stream.value


def copy_on_gpu(array, host, to_gpu, stream=None, waits=True):
    capsule = array.__dlpack__(stream=stream)
    ends = [Pointer(tensor_in(capsule).data)]
    ends.insert(int(to_gpu), Pointer(host.ctypes.data))
    cuda("MemcpyAsync", *ends, ctypes.c_size_t(host.nbytes), 4, Pointer(stream))
    if waits:
        cuda("StreamQuery", Pointer(stream))
    return host


def test_gpu_arrays_come_and_go_by_dlpack():
    with plan_for(device="gpu", backend="peer", engine="vendor") as plan:
        block, bins = FIELD[plan.input_slices].copy(), SPECTRUM[plan.output_slices]
        x = plan.empty_input()
        copy_on_gpu(x, block, to_gpu=True)
        spectrum = plan.forward(Foreign(x))
        assert spectrum.__dlpack_device__()[0] == 2
        back = plan.inverse(spectrum)
        assert_close(copy_on_gpu(spectrum, np.empty(bins.shape, complex), to_gpu=False), bins)
        assert_close(copy_on_gpu(back, np.empty_like(block), to_gpu=False), block)
        with pytest.raises(ValueError, match="must be on the GPU"):
            plan.forward(block)


@pytest.mark.parametrize("has_stream", [False, True])
def test_gpu_arrays_are_read_and_given_in_the_order_of_their_streams(has_stream):
    producer, consumer = new_stream(), new_stream()

    class Unfinished(Foreign):
        def __dlpack__(self, stream=None, **options):
            event = Pointer()
            cuda("EventCreateWithFlags", ctypes.byref(event), 0)
            cuda("EventRecord", event, Pointer(producer))
            cuda("StreamWaitEvent", Pointer(stream), event, 0)
            return self.array.__dlpack__(stream=-1, **options)

    with plan_for(device="gpu", backend="peer", engine="native") as plan:
        if has_stream:
            plan.set_stream(new_stream())
        x, out = plan.empty_input(), plan.empty_output()
        for scale in (1, 2):  # The first call allocates, which waits.
            block, bins = scale * FIELD[plan.input_slices], scale * SPECTRUM[plan.output_slices]
            copy_on_gpu(x, block, to_gpu=True, stream=producer, waits=False)
            plan.forward(Unfinished(x), out)
            assert_close(copy_on_gpu(out, np.empty(bins.shape, complex), to_gpu=False, stream=consumer), bins)


def test_gpu_views_are_taken_as_they_lie():
    class Interior(Foreign):
        shape = (ctypes.c_int64 * 3)(4, 7, 8)

        def __dlpack__(self, **options):
            capsule = self.array.__dlpack__(**options)
            tensor_in(capsule).shape = ctypes.addressof(self.shape)
            tensor_in(capsule).byte_offset = 8 * (90 + 10 + 1)
            return capsule

    keys = {"device": "gpu", "precision": "float64", "engine": "native"}
    with fftbench.Plan(MPI.COMM_SELF, shape=FIELD.shape, **keys) as whole:
        x, out = whole.empty_input(), whole.empty_input()
    for array in (x, out):
        copy_on_gpu(array, FIELD, to_gpu=True)
    with fftbench.Plan(MPI.COMM_SELF, shape=Interior.shape[:], norm="forward", **keys) as plan:
        plan.forward(plan.forward(Interior(x)), Interior(out), adjoint=True)
    bins = np.fft.rfftn(FIELD[1:-1, 1:-1, 1:-1], norm="forward")
    wanted = FIELD.copy()
    wanted[1:-1, 1:-1, 1:-1] = np.fft.ifftn(bins, Interior.shape[:], (0, 1, 2)).real
    assert_close(copy_on_gpu(out, np.empty_like(FIELD), to_gpu=False), wanted)


def test_gpu_arrays_belong_to_one_gpu_in_any_thread(tmp_path, monkeypatch):
    cuda("SetDevice", 1)
    with fftbench.Plan(MPI.COMM_SELF, shape=[8], device="gpu", engine="native") as plan:
        arrays = [plan.empty_input(), plan.forward(plan.empty_input())]
    cuda("SetDevice", 0)
    with (
        fftbench.Plan(MPI.COMM_SELF, shape=[8], device="gpu", engine="native") as plan,
        pytest.raises(ValueError, match="is on GPU 1, but the plan is on GPU 0"),
    ):
        plan.forward(arrays[0])
    gc.collect()
    monkeypatch.setenv("FAKE_CUDA_TRACE", str(tmp_path / "trace"))
    with ThreadPoolExecutor() as threads:
        threads.submit(arrays.clear).result()
    assert [trace.read_text() for trace in tmp_path.iterdir()] == []
