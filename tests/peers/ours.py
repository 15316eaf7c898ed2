"""Our kernels on PyTorch's tensors, through calls.cpp."""

import ctypes

import torch

# In SampleType's order. PyTorch's signed types stand for the unsigned ones.
SAMPLE_TYPES = [torch.uint8, torch.int16, torch.int32, torch.float32, torch.float64]


def as_c(argument):
    if isinstance(argument, float):
        return ctypes.c_double(argument)
    return ctypes.c_size_t(argument.data_ptr() if torch.is_tensor(argument) else argument)


def zeros(size, dtype=torch.int64):
    return torch.zeros(size, dtype=dtype, device="cuda")


class Call:
    """One entry point with its arguments and a workspace. Calling it returns its output."""

    def __init__(self, function, output, *arguments):
        function.restype = ctypes.c_size_t
        self.function, self.output = function, output
        self.arguments = arguments  # This keeps the tensors alive.
        self.in_c = [as_c(argument) for argument in arguments]
        self.workspace = zeros(function(as_c(0), as_c(0), *self.in_c) + 1, torch.uint8)
        self.place = as_c(self.workspace)

    def __call__(self, times=1):
        if error := self.function(self.place, as_c(times), *self.in_c):
            raise RuntimeError(f"CUDA error {error}")
        return self.output


class Library:
    def __init__(self, path):
        self.calls = ctypes.CDLL(path)

    def histogram(self, values, bins, low=0.0, high=1.0, paired=None):
        rows = 1 if paired is None else bins
        counts = zeros(rows * bins)
        samples = SAMPLE_TYPES.index(values.dtype), values, 0 if paired is None else paired
        return Call(
            self.calls.call_histogram, counts, *samples, len(values), rows, bins, low, high, counts
        )

    def charcount(self, text):
        counts = zeros(256)
        return Call(self.calls.call_charcount, counts, text, len(text), counts)

    def search(self, text, keyword, capacity):
        found = zeros(1 + capacity)
        return Call(
            self.calls.call_search, found, text, len(text), keyword, len(keyword), found, capacity
        )

    def matmul(self, a, b):
        (m, k), n = a.shape, b.shape[1]
        c = zeros((m, n), torch.int32)
        return Call(self.calls.call_matmul, c, m, n, k, a, b, c)

    def mode(self, values):
        mode = zeros(2)
        return Call(self.calls.call_mode, mode, values, len(values), mode)
