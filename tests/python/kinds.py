"""Each kind of array that the package takes, so that one set of tests serves them all."""

import contextlib
import importlib
import unittest

import numpy
from hypothesis import HealthCheck, settings

INTEGERS = [numpy.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
NUMBERS = [*INTEGERS, *map(numpy.dtype, ("f2", "f4", "f8", "f4", "f8"))]

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)


def module_or_skip(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise unittest.SkipTest(f"needs {name}") from None


class OnNumPy(unittest.TestCase):
    """`put` makes this kind of array, and `get` insists on it."""

    def library(self):
        return getattr(self, "torch", None) or getattr(self, "cupy", numpy)

    def put(self, array):
        return array

    def get(self, array):
        self.assertIsInstance(array, (numpy.ndarray, numpy.generic))
        return array

    def assert_same(self, ours, gold, tolerance=0):
        ours = numpy.asarray(self.get(ours))
        gold = numpy.asarray(gold)
        self.assertEqual((ours.dtype, ours.shape), (gold.dtype, gold.shape))
        if tolerance:
            numpy.testing.assert_allclose(ours, gold, rtol=tolerance)
        else:
            numpy.testing.assert_array_equal(ours, gold)


class OnTorch:
    device = "cpu"

    def setUp(self):
        self.torch = module_or_skip("torch")

    def put(self, array):
        return self.torch.from_numpy(array.copy()).to(self.device)

    def get(self, array):
        self.assertEqual(array.device.type, self.device)
        return array.cpu().numpy()


class OnTorchGpu(OnTorch):
    device = "cuda"

    def setUp(self):
        super().setUp()
        if not self.torch.cuda.is_available():
            self.skipTest("needs a GPU")

    def side_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def keep_busy(self):
        """Queues a fifth of a second or so, and returns whether that is still going on."""
        self.torch.cuda._sleep(400_000_000)
        return lambda: not self.torch.cuda.current_stream().query()


class OnCuPy:
    def setUp(self):
        self.cupy = module_or_skip("cupy")
        with contextlib.suppress(self.cupy.cuda.runtime.CUDARuntimeError):
            if self.cupy.cuda.runtime.getDeviceCount() > 0:
                return
        self.skipTest("needs a GPU")

    def put(self, array):
        return self.cupy.asarray(array)

    def get(self, array):
        self.assertIsInstance(array, self.cupy.ndarray)
        return array.get()

    def side_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def keep_busy(self):
        source = """extern "C" __global__ void spin() {
            for (long long start = clock64(); clock64() - start < 400000000;) {} }"""
        self.cupy.RawKernel(source, "spin")((1,), (1,), ())
        return lambda: not self.cupy.cuda.get_current_stream().done
