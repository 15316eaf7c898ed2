"""matmul, against Python's own integers."""

import ast
import random
import struct

from support import OnCpu, OnGpu, npy

A = [[1, -2, 3], [4, 5, 6]]
B = [[7, 8], [9, 10], [11, 12]]
PRODUCT = "22 24\n139 154\n"


def text(matrix, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in matrix)


def wrapped_product(a, b):
    return [
        [(sum(x * y for x, y in zip(row, column)) + 2**31) % 2**32 - 2**31 for column in zip(*b)]
        for row in a
    ]


class Matmul(OnCpu):
    program = "matmul"

    def multiply(self, a, b, *options, **keywords):
        return self.call("run", self.write(a, "a"), self.write(b, "b"), *options, **keywords)

    def assert_refuses(self, a, *words):
        self.refused(["run", self.write(a, "a"), self.write(text(B), "b")], *words)

    def test_the_classic_run(self):
        self.assertTrue(self.call(3, "--size", 70).out.endswith("\n\n    Test PASSED\n"))
        report = self.report("--size", "3x5x7")
        self.assertEqual([report[key] for key in ("m", "n", "k", "passed")], [3, 5, 7, True])
        self.refused(["--size", "3x5"], "MxNxK")

    def test_formats(self):
        by_rows = [value for row in A for value in row]
        by_columns = [value for column in zip(*A) for value in column]
        for a in [
            text(A),
            text(A, ","),
            "Results,,\n,,\n" + text(A, ","),
            "\ufeffx;y;z\r\n1,0;-2;+3\r\n\r\n4;5;6",
            "x y z\n1.0 -2 3\n4 5 6\n",
            npy(by_rows, "|i1", (2, 3)),
            npy(by_columns, ">i8", (2, 3), fortran=True),
        ]:
            with self.subTest(a):
                done = self.multiply(a, text(B))
                self.assertEqual(done.out, PRODUCT)
                self.assertNotIn("warning", done.err)

    def test_vectors(self):
        self.assertEqual(self.multiply(npy([1, 2, 3]), npy([4, 5, 6])).out, "32\n")
        self.assertEqual(self.multiply("4097", "4097").out, "16785409\n")

    def test_wrapping_is_exact_and_draws_a_warning(self):
        generator = random.Random(1)
        a, b = (
            [[generator.randrange(-(2**31), 2**31) for _ in range(columns)] for _ in range(rows)]
            for rows, columns in ((17, 33), (33, 15))
        )
        done = self.multiply(text(a), text(b), "--verify")
        self.assertEqual(done.out, text(wrapped_product(a, b)))
        self.assertIn("may not fit in 32 bits", done.err)

    def test_outputs(self):
        self.multiply(text(A), text(B), "--output", self.folder / "c.csv")
        self.assertEqual((self.folder / "c.csv").read_text(), PRODUCT.replace(" ", ","))
        self.multiply(text(A), text(B), "--output", self.folder / "c.npy")
        data = (self.folder / "c.npy").read_bytes()
        header = {"descr": "<i4", "fortran_order": False, "shape": (2, 2)}
        self.assertEqual(data[:10], b"\x93NUMPY\x01\x00" + struct.pack("<H", len(data) - 26))
        self.assertEqual(ast.literal_eval(data[10:-16].decode()), header)
        self.assertEqual(struct.unpack("<4i", data[-16:]), (22, 24, 139, 154))
        self.assertEqual(self.multiply(data, "1 0\n0 1").out, PRODUCT)

    def test_errors(self):
        self.assert_refuses(text(B), "3 by 2", "shapes")
        self.assert_refuses("1 2 3\n\n4 5\n", "line 3", "2 values")
        self.assert_refuses("1,2,3\n4,,6\n", "line 2, value 2", "empty")
        self.assert_refuses("1 2 3\n4 5.5 6\n", "line 2, value 2", "5.5")
        self.assert_refuses("1 2 2147483648\n", "line 1, value 3", "int32")
        self.assert_refuses("1,2,3\n4,NA,6\n", "line 2, value 2", "'NA' marks a missing value")
        self.assert_refuses("%%MatrixMarket matrix coordinate\n3 3 1\n1 1 5\n", "MatrixMarket")
        self.assert_refuses("1,2,3\n,,\n4,5,6\n", "line 2", "empty")
        self.assert_refuses("", "empty")
        self.assert_refuses(npy([1] * 3, shape=(1, 1, 3)), "3 dimensions")
        self.assert_refuses(npy([1, 2, 2**31], "<u4", (1, 3)), "[0, 2]")


class MatmulOnGpu(OnGpu, Matmul):
    pass
