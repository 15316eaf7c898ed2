"""Arrays with any strides, along any axes, against NumPy and SciPy."""

import tracemalloc
import unittest
import warnings

import cudalabs
import numpy
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from kinds import INTEGERS, NUMBERS, OnCuPy, OnNumPy, OnTorch, OnTorchGpu, module_or_skip, seeded

settings.register_profile("seeded", seeded)
settings.load_profile("seeded")

shapes = st.lists(st.sampled_from([1, 2, 3, 5, 40]), max_size=3).map(tuple)


@st.composite
def axes_of(draw, shape):
    every = list(range(-len(shape), 0))
    some = st.permutations(every).flatmap(
        lambda order: st.integers(0, len(order)).map(lambda count: tuple(order[:count]))
    )
    return draw(st.none() | some | (st.sampled_from(every) if every else st.none()))


def of_each_series(function, axis, *arrays):
    """`function` of each series, with the other axes first."""
    shape = arrays[0].shape
    counted = numpy.arange(len(shape))[... if axis is None else numpy.array(axis, int, ndmin=1)]
    others = [i for i in range(len(shape)) if i not in counted]
    batch = tuple(shape[i] for i in others)
    moved = [array.transpose(*others, *counted) for array in arrays]
    results = [function(*(array[i].ravel() for array in moved)) for i in numpy.ndindex(batch)]
    return numpy.reshape(results, batch + numpy.shape(results[0]))


class Views(OnNumPy):
    has_negative_strides = True

    def view(self, data, shape, dtypes, pool=range(-3, 9)):
        """A random view of a larger array: as NumPy's, and as this kind."""
        dtype = data.draw(st.sampled_from(dtypes))
        order = data.draw(st.permutations(range(len(shape))))
        choices = [1, 1, 2, 0] + [-1, -3] * self.has_negative_strides
        steps = [data.draw(st.sampled_from(choices)) for _ in shape]
        stored = [shape[i] * abs(steps[i]) + 1 for i in order]
        random = numpy.random.default_rng(data.draw(st.integers(0, 99)))
        whole = numpy.array(random.choice(pool, stored)).astype(dtype)
        cuts = tuple(
            slice(1, None, step) if step > 0 else slice(None, 0, step) if step else slice(0, 1)
            for step in steps
        )
        back = tuple(map(int, numpy.argsort(order)))
        on_host = numpy.broadcast_to(whole.transpose(back)[(*cuts, ...)], shape)
        own = self.put(whole)
        own = (own.permute if hasattr(own, "permute") else own.transpose)(back)[(*cuts, ...)]
        return on_host, self.library().broadcast_to(own, shape)

    @given(st.data(), shapes, st.integers(1, 9) | st.just([0, 1, 4, 7.5]), st.booleans())
    def test_histogram(self, data, shape, bins, is_weighted):
        a, own = self.view(data, shape, NUMBERS, range(12))
        by, own_by = self.view(data, shape, ["i8", "f8"])
        axis, ends = data.draw(axes_of(shape)), data.draw(st.sampled_from([None, (1, 7)]))
        edges = numpy.histogram_bin_edges(a, bins, ends)

        def count(series, weights):
            return numpy.histogram(series, edges, weights=weights if is_weighted else None)[0]

        ours = cudalabs.histogram(
            own, bins, ends, False, own_by if is_weighted else None, axis=axis
        )
        self.assert_same(ours[0], of_each_series(count, axis, a, by))
        self.assert_same(ours[1], edges)

    @given(st.data(), shapes.filter(len), st.sampled_from(["plain", "weights", "saturate"]))
    def test_bincount(self, data, shape, form):
        x, own = self.view(data, shape, INTEGERS, [0, 2, 2, 2, 9])
        by, own_by = self.view(data, shape, ["i2", "f4"])
        axis = data.draw(axes_of(shape).filter(lambda axis: axis is not None))

        def count(series, weights):
            weights = weights if form == "weights" else None
            counts = numpy.bincount(series.astype(int), weights, int(x.max()) + 1)
            return counts.clip(0, 255).astype("u1") if form == "saturate" else counts

        options = {"plain": {}, "weights": {"weights": own_by}, "saturate": {"saturate": True}}
        ours = cudalabs.bincount(own, axis=axis, **options[form])
        self.assert_same(ours, of_each_series(count, axis, x, by))

    @given(st.data(), st.integers(1, 40))
    def test_histogram2d_and_text(self, data, size):
        (x, own_x), (y, own_y) = (self.view(data, (size,), NUMBERS, range(9)) for _ in "xy")
        self.assert_same(cudalabs.histogram2d(own_x, own_y, 3)[0], numpy.histogram2d(x, y, 3)[0])
        text, own = self.view(data, (size, 2), ["u1"], [97, 98])
        self.assert_same(cudalabs.search(own, "a"), numpy.flatnonzero(text == 97))

    @given(st.data(), shapes.filter(len), st.booleans(), st.sampled_from(["propagate", "omit"]))
    def test_mode(self, data, shape, keepdims, nan_policy):
        if data.draw(st.booleans()):
            a, own = self.view(data, shape, INTEGERS, range(5))
        else:
            a, own = self.view(data, shape, ["f2", "f4", "f8"], [-1.5, -0.0, 0, 2, numpy.nan])
        axis = data.draw(axes_of(shape).filter(lambda axis: axis != ()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            gold = scipy.stats.mode(a, axis, nan_policy, keepdims)
        ours = cudalabs.mode(own, axis, keepdims, nan_policy)
        self.assert_same(ours.mode, numpy.asarray(gold.mode, a.dtype))
        self.assert_same(ours.count, numpy.asarray(gold.count, numpy.int64))

    @given(st.data(), shapes)
    def test_unique_counts(self, data, shape):
        if data.draw(st.booleans()):
            a, own = self.view(data, shape, INTEGERS, [-(2**62), -200, -1, 0, 7, 2**40 + 1])
        else:
            a, own = self.view(data, shape, ["f2", "f4", "f8"], [-numpy.inf, -0.0, 0, 2, numpy.nan])
        for ours, gold in zip(cudalabs.unique_counts(own), numpy.unique_counts(a), strict=True):
            self.assert_same(ours, gold)

    @given(st.data(), shapes, st.sampled_from([None, "i1", "i4", "i8"]))
    def test_matmul(self, data, stack, dtype):
        m, n, k = (data.draw(st.sampled_from([1, 2, 7, 33])) for _ in "mnk")

        def factor(*sides):
            own = [data.draw(st.sampled_from([1, length])) for length in stack[:2]]
            shape = (*own[data.draw(st.integers(0, 2)) :], *sides)
            shape = data.draw(st.sampled_from([shape, shape, (k,)]))
            return self.view(data, shape, INTEGERS[:-1], [-(2**40), -129, -1, 0, 3, 200])

        (a, own_a), (b, own_b) = factor(m, k), factor(k, n)
        gold = numpy.matmul(a, b, dtype=dtype)
        self.assert_same(cudalabs.matmul(own_a, own_b, dtype=dtype), gold)

    def test_more_axes_than_the_library_takes(self):
        a = numpy.random.default_rng(0).integers(0, 3, (2,) * 10)
        gold = of_each_series(lambda series: numpy.bincount(series, minlength=3), (0, 4), a)
        self.assert_same(cudalabs.bincount(self.put(a), axis=(0, 4)), gold)
        self.assert_same(cudalabs.mode(self.put(a), 3).count, scipy.stats.mode(a, 3).count)

    def test_series_without_samples_and_no_series(self):
        empty = self.put(numpy.zeros((2, 0), int))
        self.assert_same(cudalabs.histogram(empty, 3, axis=1)[0], numpy.zeros((2, 3), int))
        self.assert_same(cudalabs.histogram(empty, 3, axis=0)[0], numpy.zeros((0, 3), int))
        self.assert_same(cudalabs.mode(empty, axis=0).count, numpy.zeros(0, int))
        self.assert_same(cudalabs.unique_counts(empty).counts, numpy.zeros(0, int))
        self.assertRaisesRegex(ValueError, "each mode", cudalabs.mode, empty, axis=1)

    def test_each_row_of_nanoseconds_and_its_density(self):
        a, ends = 2**60 + numpy.array([[9, 10, 11], [10, 9000, 9001]]), (2**60 + 10, 2**60 + 9000)
        self.assert_same(cudalabs.histogram(self.put(a), 2, ends, axis=1)[0], [[2, 0], [1, 1]])
        ours = cudalabs.histogram(self.put(a - 2**60), [0, 10, 20], density=True, axis=1)[0]
        self.assert_same(ours, [[1 / 30, 2 / 30], [0, 0.1]], 1e-12)

    def test_a_long_bincount_whose_greatest_id_is_rare(self):
        for dtype, usual, rare in (
            ("i8", 21, 5000),
            ("i8", 21, 9000),
            ("i4", 99_999, 1 << 23),
            ("u1", 9, 255),
            ("i1", 9, 127),
        ):
            x = numpy.random.default_rng(0).integers(0, usual, 1 << 20).astype(dtype)
            self.assert_same(cudalabs.bincount(self.put(x), None, 50), numpy.bincount(x, None, 50))
            x[777] = rare
            self.assert_same(cudalabs.bincount(self.put(x)), numpy.bincount(x))
        x[777] = -1
        self.assertRaisesRegex(ValueError, "negative", cudalabs.bincount, self.put(x))


class OnlyOnNumPy(OnNumPy):
    def test_nothing_is_copied_or_widened(self):
        a = numpy.zeros((2000, 2000), numpy.uint8).T[::-1, 1:]
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        cudalabs.histogram(a, axis=0), cudalabs.mode(a), cudalabs.unique_counts(a)
        cudalabs.matmul(a, a[0])
        self.assertLess(tracemalloc.get_traced_memory()[1], a.size // 10)

    def test_the_bfloat16_of_ml_dtypes(self):
        a = numpy.array([0.5, 3, 3, 7], module_or_skip("ml_dtypes").bfloat16)
        for ours, gold in zip(cudalabs.histogram(a[::-1], 3), numpy.histogram(a.astype("f4"), 3)):
            self.assert_same(ours, gold)
        self.assertEqual((cudalabs.mode(a).mode.dtype, cudalabs.mode(a)), (a.dtype, (3, 2)))


class TorchViews(Views):
    has_negative_strides = False

    def test_bfloat16(self):
        a = self.put(numpy.array([[0.5, 3], [3, 7], [numpy.nan] * 2], "f4")).bfloat16().T
        gold = numpy.histogram(self.get(a[:, :2].float()), 3)
        for ours, theirs in zip(cudalabs.histogram(a[:, :2], 3), gold):
            self.assert_same(ours, theirs)
        value, count = cudalabs.mode(a)
        self.assertEqual((value.dtype, value.item(), count.item()), (a.dtype, 3, 2))
        values, counts = cudalabs.unique_counts(a)
        self.assert_same(values.float(), numpy.array([0.5, 3, 7, numpy.nan, numpy.nan], "f4"))
        self.assert_same(counts, [1, 2, 1, 1, 1])
        self.assertRaisesRegex(ValueError, "nan", cudalabs.mode, a, nan_policy="raise")

    def test_a_dtype_of_torch(self):
        a = self.put(numpy.full(3, 100, "i1"))
        self.assert_same(cudalabs.matmul(a, a, dtype=self.torch.int32), numpy.int32(30_000))


class ViewsOnTorch(OnTorch, TorchViews):
    pass


class ViewsOnTorchGpu(OnTorchGpu, TorchViews):
    pass


class ViewsOnCuPy(OnCuPy, Views):
    pass


del TorchViews  # It runs only as one of its subclasses.

if __name__ == "__main__":
    unittest.main()
