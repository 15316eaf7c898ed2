"""Each function against NumPy, SciPy or a plain loop, on every kind of array."""

import unittest
import warnings

import cudalabs
import numpy
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from kinds import INTEGERS, NUMBERS, OnCuPy, OnNumPy, OnTorch, OnTorchGpu, seeded

settings.register_profile("seeded", seeded)
settings.load_profile("seeded")

ends = st.one_of(
    st.integers(-5, 20),
    st.integers(-50, 200).map(lambda tenths: tenths / 10),
    st.integers(-50, 200).map(lambda tenths: numpy.float32(tenths / 10)),
    st.integers(-50, 200).map(lambda tenths: numpy.float64(tenths / 10)),
)
ranges = st.none() | st.tuples(ends, ends).map(sorted)
edges = st.lists(st.integers(-9, 30) | ends | st.just(numpy.inf), min_size=2, max_size=7).map(
    sorted
)
bins = st.integers(1, 40) | edges


@st.composite
def samples(draw, size):
    dtype = draw(st.sampled_from(NUMBERS))
    tenths = draw(arrays(int, size, elements=st.integers(-50 * (dtype.kind != "u"), 200)))
    return (tenths / 10).astype(dtype)


@st.composite
def weights(draw, size):
    """Their sums are exact in any order, and fit their type."""
    dtype = draw(st.sampled_from([None, None, "i2", "i8", "u4", "f4", "f8"]))
    return dtype and draw(arrays(int, size, elements=st.integers(0, 99))).astype(dtype)


class Answers(OnNumPy):
    def compare(self, name, positional, by, **options):
        """Both give the same, or both raise the same."""
        ours = getattr(cudalabs, name)
        on_device = [self.put(array) for array in positional]
        own_weights = None if by is None else self.put(by)
        try:
            with warnings.catch_warnings(), numpy.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                gold = getattr(numpy, name)(*positional, weights=by, **options)
        except ValueError as error:
            with self.assertRaises(ValueError) as raised:
                ours(*on_device, weights=own_weights, **options)
            self.assertEqual(str(raised.exception), str(error))
            return
        results = ours(*on_device, weights=own_weights, **options)
        if name == "bincount":
            results, gold = [results], [gold]
        if by is not None and gold[0].dtype.kind in "iu":
            gold = [gold[0].astype(numpy.int64), *gold[1:]]
        self.assert_same(results[0], gold[0], 1e-6 if options.get("density") else 0)
        for own, theirs in zip(results[1:], gold[1:]):
            self.assert_same(own, theirs)

    @given(st.data(), st.integers(0, 40), bins, ranges, st.booleans())
    def test_histogram(self, data, size, bins, range, density):
        a, by = data.draw(samples(size)), data.draw(weights(size))
        self.compare("histogram", [a], by, bins=bins, range=range, density=density)

    @given(st.data(), st.integers(0, 40), st.integers(1, 9) | st.tuples(bins, bins), st.booleans())
    def test_histogram2d(self, data, size, bins, density):
        x, y, by = data.draw(samples(size)), data.draw(samples(size)), data.draw(weights(size))
        both = data.draw(st.none() | st.tuples(ranges, ranges))
        self.compare("histogram2d", [x, y], by, bins=bins, range=both, density=density)

    @given(arrays(st.sampled_from(NUMBERS), st.integers(0, 30)), st.integers(1, 5))
    def test_an_automatic_range_of_any_values(self, a, bins):
        with numpy.errstate(all="ignore"):
            is_finite = a.size == 0 or numpy.isfinite(a).all()
            overflows = (
                is_finite and a.size and a.dtype.kind == "f" and numpy.isinf(numpy.ptp(a) * bins)
            )
        if not overflows:  # NumPy itself fails there.
            self.compare("histogram", [a], None, bins=bins)

    @given(st.data(), st.integers(0, 40), st.sampled_from(INTEGERS[:-1]), st.integers(0, 150))
    def test_bincount(self, data, size, dtype, minlength):
        x = data.draw(arrays(dtype, size, elements=st.integers(-(dtype.kind == "i"), 120)))
        self.compare("bincount", [x], data.draw(weights(size)), minlength=minlength)

    def test_a_range_of_nanoseconds(self):
        a, ends = 2**60 + numpy.array([9, 10, 11, 9000, 9001]), (2**60 + 10, 2**60 + 9000)
        self.compare("histogram", [a], None, bins=2, range=ends)
        self.compare("histogram", [a], numpy.arange(5), bins=2, range=(0.5, ends[0]))

    def test_sums_are_wider_than_their_weights(self):
        for count, weight, total in (
            (300, numpy.uint8(1), numpy.int64(300)),
            (3, numpy.int32(2**30), numpy.int64(3 * 2**30)),
            (100, numpy.True_, numpy.int64(100)),
            (70_000, numpy.float16(1), numpy.float32(70_000)),
            (1, numpy.uint64(2**63), numpy.uint64(2**63)),
        ):
            a, by = self.put(numpy.zeros(count)), self.put(numpy.full(count, weight))
            self.assert_same(cudalabs.histogram(a, 1, weights=by)[0], [total])

    def test_a_boolean_is_one_whatever_its_byte(self):
        stored, ids = self.put(numpy.array([0, 255, 2], "u1")), self.put(numpy.zeros(3, int))
        flags = stored.view((stored > 0).dtype)
        self.assert_same(cudalabs.bincount(flags), [1, 2])
        self.assert_same(cudalabs.bincount(ids, flags), [2.0])
        self.assert_same(cudalabs.histogram(ids, 1, weights=flags)[0], [2])
        self.assert_same(cudalabs.histogram2d(flags, flags, 2)[0], [[1.0, 0], [0, 2]])
        self.assert_same(cudalabs.mode(flags)[1], 2)

    def test_saturating_bins(self):
        a = self.put(numpy.repeat([0, 1, 2], [3, 255, 300]))
        gold = numpy.array([3, 255, 255], numpy.uint8)
        self.assert_same(cudalabs.histogram(a, 3, saturate=True)[0], gold)
        self.assert_same(cudalabs.bincount(a, saturate=True), gold)
        self.assert_same(cudalabs.histogram2d(a, a, 3, saturate=True)[0], numpy.diag(gold))

    @given(arrays(numpy.uint8, st.integers(0, 300)))
    def test_charcount(self, text):
        self.assert_same(cudalabs.charcount(self.put(text)), numpy.bincount(text, minlength=256))

    @given(
        st.text("abAé", max_size=60),
        st.lists(st.text("abAé", min_size=1, max_size=3)),
        st.booleans(),
    )
    def test_search(self, text, words, ignore_case):
        fold = bytes.lower if ignore_case else bytes
        data, folded = text.encode(), [fold(word.encode()) for word in words]
        gold = [
            (offset, index)
            for offset in range(len(data))
            for index, word in enumerate(folded)
            if fold(data).startswith(word, offset) and folded.index(word) == index
        ]
        array = self.put(numpy.frombuffer(data, numpy.uint8))
        offsets, indexes = cudalabs.search(array, words, ignore_case)
        self.assertEqual(list(zip(self.get(offsets).tolist(), self.get(indexes).tolist())), gold)
        compiled = cudalabs.KeywordSet(iter(words), ignore_case)
        self.assert_same(cudalabs.search(array, compiled)[1], self.get(indexes))
        if words:
            first = numpy.array([offset for offset, index in gold if index == 0], numpy.int64)
            self.assert_same(cudalabs.search(array, words[0], ignore_case), first)

    def test_more_matches_than_were_guessed(self):
        text = self.put(numpy.full(5000, ord("a"), numpy.uint8))
        self.assert_same(cudalabs.search(text, b"aa"), numpy.arange(4999))
        self.assertEqual(len(cudalabs.search(text, [b"a", b"aa"])[1]), 9999)

    @given(st.data(), st.sampled_from(INTEGERS), st.sampled_from(INTEGERS), st.integers(0, 9))
    def test_matmul(self, data, first, second, k):
        side = st.lists(st.integers(0, 5), max_size=1).map(tuple)
        a = data.draw(arrays(first, (*data.draw(side), k)))
        b = data.draw(arrays(second, (k, *data.draw(side))))
        if numpy.promote_types(first, second).kind == "f":
            self.assertRaises(TypeError, cudalabs.matmul, self.put(a), self.put(b))
        else:
            self.assert_same(cudalabs.matmul(self.put(a), self.put(b)), a @ b)

    @given(st.data(), st.sampled_from(INTEGERS))
    def test_mode(self, data, dtype):
        kinds = data.draw(arrays(dtype, 4))
        a = kinds[data.draw(arrays(int, st.integers(1, 12), elements=st.integers(0, 3)))]
        value, count = cudalabs.mode(self.put(a))
        gold = scipy.stats.mode(a)
        self.assert_same(count, numpy.int64(gold.count))
        values, counts = numpy.unique(a, return_counts=True)  # SciPy rounds large integers.
        self.assert_same(value, values[counts.argmax()])

    def test_large_strided_and_transposed_arrays(self):
        a = numpy.random.default_rng(0).integers(0, 1000, (1500, 1400))
        ours = self.put(a)
        self.assert_same(cudalabs.histogram(ours.T[::2], 77)[0], numpy.histogram(a.T[::2], 77)[0])
        self.assert_same(cudalabs.bincount(ours.reshape(-1)[1:]), numpy.bincount(a.ravel()[1:]))
        self.assert_same(cudalabs.matmul(ours[:99].T, ours[1:199:2, :7]), a[:99].T @ a[1:199:2, :7])
        self.assert_same(cudalabs.mode(ours[:, 1:])[0], scipy.stats.mode(a[:, 1:], axis=None).mode)

    def test_edges_and_ends_of_the_same_kind(self):
        a, edges = numpy.array([0.5, 1, 7]), numpy.array([0.0, 1, 9])
        self.assert_same(cudalabs.histogram(self.put(a), self.put(edges))[0], [1, 2])
        ends = self.put(edges)[0], self.put(edges)[2]
        self.assert_same(cudalabs.histogram(self.put(a), 2, ends, weights=[1, 2, 4])[0], [3, 4])


class AnswersOnTorch(OnTorch, Answers):
    pass


class AnswersOnTorchGpu(OnTorchGpu, Answers):
    pass


class AnswersOnCuPy(OnCuPy, Answers):
    pass


if __name__ == "__main__":
    unittest.main()
