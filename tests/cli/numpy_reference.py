"""What NumPy and SciPy make of a case, and the files that carry fields to and from the binary."""

import h5py
import numpy as np
import scipy.signal

CPU_BACKENDS = ["mpi", "mpi-p2p", "peer"]
ENGINES = ["native", "vendor"]

# One timed round and no search for plans: these tests are about values.
QUICK = {"device": "cpu", "warmup": 0, "iterations": 1, "planning": "estimate", "threads": 1}


def known_field(shape):
    """A field of small integers without symmetries."""
    i, j, k = np.indices(shape)
    return ((7 * i + 3 * j**2 + 5 * k + i * j * k) % 11 - 5).astype(np.float64)


def stored(fftbench, name, array):
    """Writes the array to a file, and returns the config value that names it."""
    with h5py.File(fftbench.folder / f"{name}.h5", "w") as file:
        file["data"] = array
    return {"file": f"{name}.h5", "dataset": "/data"}


def run_saved(fftbench, config, sweep, ranks):
    """Runs every case of the sweep, which must all pass. Returns (case, saved datasets) for each."""
    prefix = f"saved{fftbench.configs}-"
    settings = {**QUICK, **config, "save": prefix + "{case}.h5", "sweep": sweep}
    run = fftbench.run({k: v for k, v in settings.items() if k not in sweep}, "--strict", ranks=ranks)
    saved = []
    for number, case in enumerate(run.cases, start=1):
        assert case["status"] == "passed", case["reason"]
        with h5py.File(fftbench.folder / f"{prefix}{number}.h5") as file:
            saved.append((case, {name: file[name][...] for name in file}))
    assert len(saved) == np.prod([len(values) for values in sweep.values()])
    return saved


def array_axes(config):
    return [axis + (config["batch"] > 1) for axis in config["axes"]]


def widened(array):
    return array.astype(np.result_type(array, np.float64))


def poisson(field, axes):
    k_squared = np.zeros([1] * field.ndim)
    for axis in axes:
        shape = [-1 if d == axis else 1 for d in range(field.ndim)]
        k_squared = k_squared + (np.fft.fftfreq(field.shape[axis]) * field.shape[axis]).reshape(shape) ** 2
    factor = np.divide(-1, k_squared, out=np.zeros_like(k_squared), where=k_squared > 0)
    return np.fft.ifftn(np.fft.fftn(field, axes=axes) * factor, axes=axes)


def convolution(field, kernel, axes, linear):
    kernel = kernel.reshape((1,) * (field.ndim - kernel.ndim) + kernel.shape)
    if linear:
        return scipy.signal.fftconvolve(field, kernel, axes=axes)
    lengths = [field.shape[axis] for axis in axes]
    return np.fft.ifftn(np.fft.fftn(field, axes=axes) * np.fft.fftn(kernel, lengths, axes=axes), axes=axes)


def right_output(config, field, kernel=None):
    """The result of the resolved config's workload, in double precision."""
    field, axes = widened(field), array_axes(config)
    if config["workload"] == "fft":
        transform = np.fft.rfftn if config["transform"] == "r2c" else np.fft.fftn
        return transform(field, axes=axes, norm=config["norm"])
    if config["workload"] == "poisson":
        return poisson(field, axes)
    if config["workload"] == "convolve":
        return convolution(field, widened(kernel), axes, config["convolution"] == "linear")
    return field


def relative_error(found, right):
    assert found.shape == right.shape
    scale = np.abs(right).max()
    return np.linalg.norm(widened(found) / scale - right / scale) / np.linalg.norm(right / scale)


def assert_matches_numpy(case, datasets, kernel=None):
    config = case["config"]
    right = right_output(config, datasets["input"], datasets.get("kernel") if kernel is None else kernel)
    bound = 3e-6 if config["precision"] == "float32" else 1e-14
    if config["wire"] != "exact":
        bound += 16 * 2.0 ** -config["wire"]
    assert relative_error(datasets["output"], right) < bound, config
