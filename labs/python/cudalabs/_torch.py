"""PyTorch's tensors. This is imported only once one has been seen."""

import functools
from typing import Any

import numpy
import torch

from . import _native
from ._devices import Device, Gpu
from ._operand import Lengths, Operand
from ._types import BFLOAT16, CODES, UINT8, Array, Type, unsupported

TORCH_TYPES = {dtype: getattr(torch, dtype.name) for dtype in CODES if dtype.kind != "V"}
TORCH_TYPES[BFLOAT16] = torch.bfloat16
NUMPY_TYPES = {theirs: dtype for dtype, theirs in TORCH_TYPES.items()}


def _plain(name: str, tensor: Array) -> Array:
    if tensor.layout is not torch.strided:
        raise TypeError(f"`{name}` must be a dense tensor, not {tensor.layout}")
    if hasattr(tensor, "get_mask"):
        raise TypeError(f"`{name}` has a mask, which cannot be left out: fill or drop its values")
    if tensor.dtype not in NUMPY_TYPES:
        raise unsupported(name, tensor.dtype)
    tensor = tensor.detach() if tensor.requires_grad else tensor
    return tensor.resolve_neg() if tensor.is_neg() else tensor


@functools.cache
def _blank(ordinal: int, dtype: Type) -> Array:
    """An empty tensor, whose `new_empty` is quicker than `torch.empty`."""
    return torch.empty(0, dtype=TORCH_TYPES[dtype], device=ordinal)


class TorchOnHost(Device):
    def take(self, name: str, value: Any) -> Operand:
        if not isinstance(value, torch.Tensor):
            return super().take(name, value)
        tensor = _plain(name, value)
        if tensor.dtype == torch.bfloat16:
            return super().take(name, tensor.view(torch.int16).numpy().view(BFLOAT16))
        return super().take(name, tensor.numpy(force=True))

    def result(self, array: Array) -> Array:
        array = numpy.asarray(array)
        if array.dtype == BFLOAT16:
            return torch.from_numpy(array.view(numpy.int16)).view(torch.bfloat16)
        return torch.from_numpy(array)


class Torch(Gpu):
    def __init__(self, ordinal: int) -> None:
        self.ordinal = ordinal
        # torch.cuda.current_stream builds an object, which takes as long as launching a kernel.
        self.stream = torch._C._cuda_getCurrentRawStream(ordinal)

    def take(self, name: str, value: Any) -> Operand:
        if not isinstance(value, torch.Tensor):
            return self.upload(name, value)
        tensor = _plain(name, value)
        if tensor.dtype == torch.bool:  # Its byte may be 255.
            tensor = tensor.view(torch.uint8) != 0
        if tensor.ndim > _native.max_axes:
            tensor = tensor.contiguous()
        address = tensor.data_ptr()
        if address == 0 and tensor.numel() > 0:
            raise TypeError(f"`{name}` is a {type(value).__name__}, which has no memory of its own")
        strides = None if tensor.is_contiguous() else tensor.stride()
        return Operand(tensor, NUMPY_TYPES[tensor.dtype], tuple(tensor.shape), address, strides)

    def empty(self, shape: Lengths, dtype: Type) -> Operand:
        tensor = _blank(self.ordinal, dtype).new_empty(shape)
        return Operand(tensor, dtype, shape, tensor.data_ptr())

    def allocate(self, size: int) -> tuple[object, int]:
        tensor = _blank(self.ordinal, UINT8).new_empty(size)
        return tensor, tensor.data_ptr()

    def cast(self, array: Array, dtype: Type) -> Array:
        return array.to(TORCH_TYPES[dtype])

    def permute(self, array: Array, order: list[int]) -> Array:
        return array.permute(order)

    def copy(self, array: Array) -> Array:
        return array.clone(memory_format=torch.contiguous_format)
