"""What else may come in as an array, what is refused, and calls from threads and processes."""

import array
import doctest
import importlib.metadata
import mmap
import os
import pickle
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cudalabs
import numpy
from kinds import OnNumPy, module_or_skip


class OnlyDlpack:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()

    def __array_namespace__(self):
        return self

    def from_dlpack(self, values):
        return OnlyDlpack(numpy.from_dlpack(values))


def in_fresh_python(script):
    return subprocess.run([sys.executable, "-c", script], timeout=60, check=True)


class Arguments(OnNumPy):
    def test_the_examples_in_the_manual(self):
        page = Path(__file__).resolve().parents[2] / "docs/python.md"
        failed, tried = doctest.testfile(str(page), False, optionflags=doctest.NORMALIZE_WHITESPACE)
        self.assertEqual(failed, 0)
        self.assertGreater(tried, 5)

    def test_forms_of_one_array(self):
        values = [3, 1, 3, 700]
        read_only = numpy.array(values)
        read_only.flags.writeable = False
        misaligned = numpy.frombuffer(b"x" + read_only.tobytes(), numpy.int64, offset=1)
        backwards = numpy.array(values[::-1])[::-1]
        swapped = numpy.array(values, ">i4")
        for form in (
            values,
            tuple(values),
            read_only,
            misaligned,
            backwards,
            swapped,
            array.array("h", values),
        ):
            self.assert_same(cudalabs.bincount(form), numpy.bincount(values))
            self.assertEqual(cudalabs.mode(form), (3, 2))
            self.assertEqual(cudalabs.matmul(form, values), 490_019)

    def test_another_library_gets_its_own_kind_back(self):
        value, count = cudalabs.mode(OnlyDlpack(numpy.array([4, 2, 4])))
        self.assertEqual((value.values, count.values), (4, 2))

    def test_forms_of_bytes(self):
        mapped = mmap.mmap(-1, 3)
        mapped[:] = b"aba"
        for form in (b"aba", bytearray(b"aba"), memoryview(b"a b a")[::2], mapped, [97, 98, 97]):
            self.assertEqual(cudalabs.search(form, "a").tolist(), [0, 2])
            self.assertEqual(cudalabs.charcount(form)[97:99].tolist(), [2, 1])
        self.assertEqual(cudalabs.charcount(b"").sum(), 0)

    def test_corners_of_numpy(self):
        a = numpy.random.default_rng(0).normal(size=300)
        for arguments in (
            [a, "auto"],
            [a, "fd", (0, 1)],
            [a, [1]],
            [a, []],
            [5.0],
            [[]],
            [a, numpy.int8(3)],
        ):
            for ours, gold in zip(cudalabs.histogram(*arguments), numpy.histogram(*arguments)):
                self.assert_same(ours, gold)
        self.assert_same(cudalabs.bincount([]), numpy.bincount([]))
        self.assert_same(
            cudalabs.histogram2d(a, a, [0, 1, 2])[0], numpy.histogram2d(a, a, [0, 1, 2])[0]
        )
        with self.assertWarns(RuntimeWarning):
            self.assert_same(cudalabs.histogram([True, False, True], 2)[0], [1, 2])

    def test_an_axis_without_bins_leaves_the_other_its_edges(self):
        self.assert_same(cudalabs.histogram2d([1, 2], [1, 2], [[3], 2])[2], [1, 1.5, 2])

    def test_an_end_that_its_edge_rounds_down(self):
        self.assert_same(cudalabs.histogram([0, 0.7], 2, (numpy.float32(0), 0.7))[0], [1, 1])

    def test_a_density_of_huge_unsigned_weights(self):
        weights = numpy.array([2**63, 2**62], numpy.uint64)
        self.assert_same(cudalabs.histogram([1, 3], 2, None, True, weights)[0], [2 / 3, 1 / 3])

    def test_masked_values_are_left_out(self):
        self.assertEqual(cudalabs.mode(numpy.ma.masked_equal([1, 9, 9, 9, 1], 9)), (1, 2))
        masked, plain = numpy.ma.masked_equal([1, -9999, 2], -9999), [0, 1, 1]
        self.assert_same(cudalabs.bincount(masked), [0, 1, 1])
        self.assert_same(cudalabs.bincount(plain, masked), [1.0, 2])
        self.assert_same(cudalabs.histogram(masked, 2)[1], [1, 1.5, 2])
        self.assert_same(cudalabs.histogram(masked, "auto", (1, 2))[0].sum(), 2)
        self.assert_same(cudalabs.histogram(plain, 2, weights=masked)[0], [1, 2])
        self.assert_same(cudalabs.histogram2d(plain, masked, 2)[0], numpy.eye(2))
        self.assertEqual(cudalabs.charcount(masked.astype("u1")).sum(), 2)

    def test_a_mask_that_cannot_be_followed_is_refused(self):
        masked = numpy.ma.masked_equal(numpy.array([1, 9, 2], "u1"), 9)

        class Lazy:  # As a dask array is.
            _meta = masked[:0]

            def __array__(self, *_, **__):
                return masked.data

        for function, *arguments in (
            (cudalabs.mode, Lazy()),
            (cudalabs.bincount, Lazy()),
            (cudalabs.histogram, [masked, masked]),
            (cudalabs.histogram, [1], masked),
            (cudalabs.search, masked, "a"),
            (cudalabs.mode, masked[None], 1),
            (partial(cudalabs.bincount, axis=1), masked[None]),
        ):
            self.assertRaisesRegex(TypeError, "masked", function, *arguments)

    def test_labels_nulls_and_strings_of_pandas(self):
        pandas = module_or_skip("pandas")
        table, column = pandas.DataFrame({"a": [1], "b": [2]}), pandas.Series({"b": 10, "a": 1})
        self.assertRaisesRegex(ValueError, "labels", cudalabs.matmul, table, column)
        self.assert_same(cudalabs.matmul(table, column.sort_index()), [21])
        for function in (cudalabs.bincount, cudalabs.histogram2d):
            self.assertRaisesRegex(ValueError, "labels", function, column, column.sort_index())
            function(column, column.reset_index(drop=True))
        for function in (cudalabs.bincount, cudalabs.mode):
            for nulls in (pandas.Series([1, None], dtype="Int64"), [1, None]):
                self.assertRaisesRegex(TypeError, "null", function, nulls)
        for strings in (pandas.Series(["a"]), ["a"], numpy.array(["a"])):
            self.assertRaisesRegex(TypeError, "strings", cudalabs.search, strings, "a")

    def test_nan_is_a_value_in_a_column_of_floats(self):
        column = module_or_skip("pandas").Series([1, numpy.nan, numpy.nan])
        for form in (column, column.to_frame()):
            self.assertEqual(cudalabs.mode(form, nan_policy="omit"), (1, 1))

    def test_a_keyword_set_can_go_to_another_process(self):
        copy = pickle.loads(pickle.dumps(cudalabs.KeywordSet(["b", "A"], ignore_case=True)))
        self.assertEqual(cudalabs.search(b"ab", copy)[1].tolist(), [1, 0])

    def test_ctrl_c_ends_a_long_call(self):
        in_fresh_python("""
import signal, time, numpy, cudalabs
signal.signal(signal.SIGALRM, signal.default_int_handler)
row = numpy.random.default_rng(0).integers(0, 1 << 62, 1 << 16)
rows = numpy.broadcast_to(row, (60_000, row.size))
for call in (
    lambda: cudalabs.matmul(rows[:2000], rows[:2000].T),
    lambda: cudalabs.histogram(rows, 100, (0, 1e19)),
    lambda: cudalabs.histogram(rows),
    lambda: cudalabs.mode(rows, axis=1),
):
    start = time.monotonic()
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        call()
        raise SystemExit("the call ran to its end")
    except KeyboardInterrupt:
        assert time.monotonic() - start < 1.1
assert cudalabs.mode([4, 2, 4]) == (4, 2)
""")

    def test_the_version(self):
        self.assertEqual(cudalabs.__version__, importlib.metadata.version("cudalabs"))

    def test_an_error_names_the_argument(self):
        for error, words, function, *arguments in (
            (TypeError, "`a`.*complex", cudalabs.histogram, [1j]),
            (TypeError, "`weights`", cudalabs.bincount, [1], ["one"]),
            (TypeError, "`bins`", cudalabs.histogram, [1], 2.5),
            (ValueError, "`bins` must be positive", cudalabs.histogram, [1], 0),
            (ValueError, "`bins` must increase", cudalabs.histogram, [1], [0, numpy.nan]),
            (ValueError, "`bins`.*limit", cudalabs.histogram2d, [1], [1], 5000),
            (ValueError, "same shape", cudalabs.histogram, [1], 2, None, False, [1, 2]),
            (ValueError, "same length", cudalabs.histogram2d, [1], [1, 2]),
            (ValueError, "`x`.*limit", cudalabs.bincount, [1 << 40]),
            (TypeError, "`x`.*integers", cudalabs.bincount, [0.5]),
            (TypeError, "`data`.*encode", cudalabs.charcount, "text"),
            (TypeError, "`data`.*255", cudalabs.charcount, [97.9]),
            (ValueError, "`data`.*255", cudalabs.charcount, [numpy.int64(256)]),
            (TypeError, "masked", cudalabs.matmul, numpy.ma.array([1]), [1]),
            (TypeError, "`data`.*uint8", cudalabs.charcount, numpy.arange(3)),
            (ValueError, "`keyword`", cudalabs.search, b"a", [b"a", b""]),
            (TypeError, "`keyword`", cudalabs.search, b"a", 97),
            (TypeError, "`b`.*integers", cudalabs.matmul, [1], [1.0]),
            (ValueError, "`a`.*dimensions", cudalabs.matmul, 1, [1]),
            (ValueError, "do not match", cudalabs.matmul, [[[1]]] * 2, [[[1]]] * 3),
            (TypeError, "`dtype`.*signed", partial(cudalabs.matmul, dtype="u8"), [1], [1]),
            (TypeError, "`dtype`.*integer", partial(cudalabs.matmul, dtype=float), [1], [1]),
            (ValueError, "axis", partial(cudalabs.bincount, axis=1), [1]),
            (ValueError, "repeated axis", cudalabs.mode, [1], (0, -1)),
            (ValueError, "`nan_policy`", cudalabs.mode, [1], 0, False, "skip"),
            (ValueError, "nan", cudalabs.mode, [1, numpy.nan], 0, False, "raise"),
            (TypeError, "`words`", cudalabs.KeywordSet, "word"),
            (ValueError, "`ignore_case`", cudalabs.search, b"a", cudalabs.KeywordSet(["a"]), True),
            (ValueError, "do not match", cudalabs.matmul, [1, 2], [1]),
            (ValueError, "`a`", cudalabs.mode, []),
            (TypeError, "`a`.*complex", cudalabs.unique_counts, [1j]),
        ):
            with self.subTest(words), self.assertRaisesRegex(error, words):
                function(*arguments)
        with self.assertRaisesRegex(ValueError, "`saturate`"):
            cudalabs.histogram([1], density=True, saturate=True)

    def test_threads_call_at_once(self):
        inputs = [numpy.random.default_rng(seed).integers(0, 99, 600_000) for seed in range(8)]
        with ThreadPoolExecutor(4) as pool:
            for x, counts in zip(inputs, pool.map(cudalabs.bincount, inputs)):
                self.assert_same(counts, numpy.bincount(x))

    def test_other_threads_run_during_a_call(self):
        a = numpy.ones((700, 700), numpy.int64)
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(100)  # Only a call that lets go of the GIL lets this thread go on.
        with ThreadPoolExecutor(1) as pool:
            self.assertFalse(pool.submit(cudalabs.matmul, a, a).done())

    def test_a_forked_child_can_call(self):
        in_fresh_python(
            "import os, numpy, cudalabs; x = numpy.zeros(1 << 22, int); cudalabs.bincount(x)\n"
            "if os.fork() == 0: os._exit(cudalabs.bincount(x).tolist() != [1 << 22])\n"
            "assert os.wait()[1] == 0"
        )

    def test_importing_needs_only_numpy(self):
        in_fresh_python("import sys, cudalabs; assert not {'cupy', 'torch'} & set(sys.modules)")
        self.assertLessEqual({"py.typed", "_native.pyi"}, set(os.listdir(cudalabs.__path__[0])))


if __name__ == "__main__":
    unittest.main()
