"""The workloads on whole arrays, for NumPy, jax.numpy or torch as `xp`."""

import numpy as np


def random(shape, dtype="float64", seed=0):
    generator = np.random.default_rng(seed)
    values = generator.standard_normal(shape)
    return (values + 1j * generator.standard_normal(shape) if "complex" in dtype else values).astype(dtype)


def assert_close(got, wanted, tolerance=1e-12):
    got, wanted = np.asarray(got), np.asarray(wanted)
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance * max(np.abs(wanted).max(initial=0), 1))


def _wave_numbers(shape):
    k = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in shape), indexing="ij")
    squares = sum(along**2 for along in k)
    return k, -1 / np.where(squares == 0, np.inf, squares)


def poisson(xp, x):
    return xp.fft.ifftn(xp.fft.fftn(x) * xp.asarray(_wave_numbers(x.shape)[1])).real


def gradient(xp, x):
    k, green = _wave_numbers(x.shape)
    factors = (1j * np.where(2 * along == -n, 0, along) * green for along, n in zip(k, x.shape))
    return xp.stack([xp.fft.ifftn(xp.fft.fftn(x) * xp.asarray(factor)).real for factor in factors])


def multiply(xp, x, factor):
    axes = (-3, -2, -1)
    return xp.fft.irfftn(xp.fft.rfftn(x, None, axes) * factor, x.shape[-3:], axes)


def convolve(xp, x, kernel, axes, convolution="circular"):
    axes = [axis - x.ndim for axis in axes]
    s = [x.shape[axis] + (kernel.shape[axis] - 1) * (convolution == "linear") for axis in axes]
    result = xp.fft.ifftn(xp.fft.fftn(x, s, axes) * xp.fft.fftn(kernel, s, axes), s, axes)
    return result if "complex" in str(x.dtype) else result.real
