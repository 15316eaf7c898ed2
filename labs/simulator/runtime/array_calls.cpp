// CUDA arrays and pitched memory in three dimensions. Their copies and memsets are made of the
// ordinary ones in two dimensions.
#include "simulator/runtime/arrays.h"

namespace cudalabs::sim {
namespace {

// A freed array stays, with no memory, so that its handle is never that of another.
std::list<cudaArray> &all_arrays() {
  static auto &all = *new std::list<cudaArray>;
  return all;
}

bool is_valid_shape(const cudaExtent &extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  const bool is_layered = (flags & cudaArrayLayered) != 0;
  if (width == 0) return false;
  if ((flags & cudaArrayCubemap) != 0)
    return width == height && width <= 32768 && depth > 0 &&
           (is_layered ? depth % 6 == 0 : depth == 6);
  if (is_layered) return std::max(width, height) <= 32768 && depth > 0 && depth <= 2048;
  if (depth > 0) return height > 0 && std::max({width, height, depth}) <= 16384;
  return width <= 131072 && height <= 65536;
}

// One side of a copy. Widths and x are in bytes.
struct Box {
  std::byte *start;
  size_t pitch, slice_bytes;
};

Box box_in(const cudaPitchedPtr &memory, const cudaPos &at, const cudaExtent &extent) {
  if (extent.depth > 1 && at.y + extent.height > memory.ysize)
    throw Refusal(cudaErrorInvalidValue, "it asks for more rows than a slice has");
  const size_t slice_bytes = memory.pitch * memory.ysize;
  return {static_cast<std::byte *>(memory.ptr) + at.z * slice_bytes + at.y * memory.pitch + at.x,
          memory.pitch, slice_bytes};
}

Box box_in(cudaArray_const_t handle, const cudaPos &at, const cudaExtent &extent) {
  const cudaArray &array = array_at(handle);
  const size_t rows = array.size[1], slices = array.size[2];
  if (at.x + extent.width > array.pitch || at.y + extent.height > rows ||
      at.z + extent.depth > slices) {
    throw Refusal(cudaErrorInvalidValue,
                  concat("the copy does not fit in the array, whose rows have ", array.pitch,
                         " bytes, and whose height and depth are ", rows, " and ", slices));
  }
  return box_in({array.memory, array.pitch, array.pitch, rows}, at, extent);
}

Box rows_in(cudaArray_const_t array, size_t x, size_t y, size_t width, size_t height) {
  return box_in(array, {x, y, 0}, {width, height, 1});
}

// The copies that take a count of bytes run on from row to row.
void *byte_in(cudaArray_const_t array, size_t x, size_t y) {
  return rows_in(array, x, y, 0, 0).start;
}

// With no stream, these two are the calls without Async.
cudaError_t copy_box(const cudaMemcpy3DParms &copy, std::optional<cudaStream_t> stream) {
  // If either side is an array, the width and both x count its texels. CUDA's manual says bytes for
  // a pointer's x, but that is not what it does.
  const auto unit_of = [](cudaArray_const_t array, const cudaPitchedPtr &memory) {
    if ((array == nullptr) == (memory.ptr == nullptr))
      throw Refusal(cudaErrorInvalidValue, "each side needs either an array or a pointer");
    return array != nullptr ? array_at(array).texel_bytes() : 1;
  };
  const size_t to_unit = unit_of(copy.dstArray, copy.dstPtr),
               from_unit = unit_of(copy.srcArray, copy.srcPtr);
  if (copy.dstArray != nullptr && copy.srcArray != nullptr && to_unit != from_unit)
    throw Refusal(cudaErrorInvalidValue, "the texels of the two arrays differ in size");
  cudaExtent extent = copy.extent;
  const size_t unit = std::max(to_unit, from_unit);
  extent.width *= unit;
  const auto side = [&](cudaArray_const_t array, cudaPitchedPtr memory, cudaPos at) {
    at.x *= unit;
    return array != nullptr ? box_in(array, at, extent) : box_in(memory, at, extent);
  };
  const Box to = side(copy.dstArray, copy.dstPtr, copy.dstPos);
  const Box from = side(copy.srcArray, copy.srcPtr, copy.srcPos);
  // CUDA corrects a kind that would put an array on the host.
  const bool has_array = copy.dstArray != nullptr || copy.srcArray != nullptr;
  const cudaMemcpyKind kind = has_array ? cudaMemcpyDefault : copy.kind;
  const auto [width, height, depth] = extent;
  for (size_t z = 0; z < depth; ++z) {
    std::byte *target = to.start + z * to.slice_bytes, *source = from.start + z * from.slice_bytes;
    stream
        ? api::cudaMemcpy2DAsync(target, to.pitch, source, from.pitch, width, height, kind, *stream)
        : api::cudaMemcpy2D(target, to.pitch, source, from.pitch, width, height, kind);
  }
  return runtime().status();
}

cudaError_t set_box(const cudaPitchedPtr &memory, int value, const cudaExtent &extent,
                    std::optional<cudaStream_t> stream) {
  const Box box = box_in(memory, {}, extent);
  for (size_t z = 0; z < extent.depth; ++z) {
    std::byte *slice = box.start + z * box.slice_bytes;
    stream ? api::cudaMemset2DAsync(slice, box.pitch, value, extent.width, extent.height, *stream)
           : api::cudaMemset2D(slice, box.pitch, value, extent.width, extent.height);
  }
  return runtime().status();
}

}  // namespace

const cudaArray &array_at(cudaArray_const_t handle) {
  for (const cudaArray &array : all_arrays()) {
    if (&array == handle && array.memory != nullptr) return array;
  }
  throw Refusal(cudaErrorInvalidResourceHandle, "the array was freed, or never allocated");
}

Image image_in_format(const cudaChannelFormatDesc &format) {
  if (format.f > cudaChannelFormatKindNone)
    throw Unsupported("texels other than plain integers and floats");
  const int bits = format.x;
  const unsigned channels = format.y == 0 ? 1 : format.z == 0 ? 2 : 4;
  const bool is_float = format.f == cudaChannelFormatKindFloat;
  const int second = channels > 1 ? bits : 0, others = channels > 2 ? bits : 0;
  if (format.f == cudaChannelFormatKindNone ||
      (bits != 32 && bits != 16 && (bits != 8 || is_float)) || format.y != second ||
      format.z != others || format.w != others) {
    throw Refusal(cudaErrorInvalidChannelDescriptor,
                  "a texel has 1, 2 or 4 equal channels, of 8, 16 or 32 bits");
  }
  const Type type = is_float ? f32 : format.f == cudaChannelFormatKindSigned ? s32 : u32;
  return {.channel = type.with_bits(bits), .channels = channels};
}

cudaError_t api::cudaMalloc3DArray(cudaArray_t *handle, const cudaChannelFormatDesc *format,
                                   cudaExtent extent, unsigned flags) {
  cudaArray array{image_in_format(*format), nullptr, *format, extent, flags};
  if (!is_valid_shape(extent, flags))
    throw Refusal(cudaErrorInvalidValue, "an array of this kind cannot have this size");
  const auto at_least_one = [](size_t count) { return std::max<int64_t>(count, 1); };
  array.size = {at_least_one(extent.width), at_least_one(extent.height),
                at_least_one(extent.depth)};
  array.pitch = extent.width * array.texel_bytes();
  const cudaError_t status =
      api::cudaMalloc(&array.memory, array.pitch * array.size[1] * array.size[2]);
  array.address = reinterpret_cast<uintptr_t>(array.memory);
  if (status == cudaSuccess) *handle = &all_arrays().emplace_front(array);
  return status;
}

cudaError_t api::cudaMallocArray(cudaArray_t *handle, const cudaChannelFormatDesc *format,
                                 size_t width, size_t height, unsigned flags) {
  return api::cudaMalloc3DArray(handle, format, {width, height, 0}, flags);
}

cudaError_t api::cudaFreeArray(cudaArray_t handle) {
  if (handle == nullptr) return cudaSuccess;
  const cudaError_t status = api::cudaFree(array_at(handle).memory);
  handle->memory = nullptr;
  return status;
}

cudaError_t api::cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent,
                                  unsigned *flags, cudaArray_t handle) {
  const cudaArray &array = array_at(handle);
  if (format != nullptr) *format = array.format;
  if (extent != nullptr) *extent = array.extent;
  if (flags != nullptr) *flags = array.flags;
  return cudaSuccess;
}

cudaError_t api::cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
  return *format = array_at(array).format, cudaSuccess;
}

cudaError_t api::cudaMalloc3D(cudaPitchedPtr *memory, cudaExtent extent) {
  *memory = {nullptr, 0, extent.width, extent.height};
  return api::cudaMallocPitch(&memory->ptr, &memory->pitch, extent.width,
                              extent.height * extent.depth);
}

cudaError_t api::cudaMemcpy3D(const cudaMemcpy3DParms *copy) { return copy_box(*copy, {}); }
cudaError_t api::cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream) {
  return copy_box(*copy, stream);
}

cudaError_t api::cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent extent) {
  return set_box(memory, value, extent, {});
}
cudaError_t api::cudaMemset3DAsync(cudaPitchedPtr memory, int value, cudaExtent extent,
                                   cudaStream_t stream) {
  return set_box(memory, value, extent, stream);
}

cudaError_t api::cudaMemcpy2DToArray(cudaArray_t array, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  const Box to = rows_in(array, x, y, width, height);
  return api::cudaMemcpy2D(to.start, to.pitch, from, pitch, width, height, kind);
}
cudaError_t api::cudaMemcpy2DToArrayAsync(cudaArray_t array, size_t x, size_t y, const void *from,
                                          size_t pitch, size_t width, size_t height,
                                          cudaMemcpyKind kind, cudaStream_t stream) {
  const Box to = rows_in(array, x, y, width, height);
  return api::cudaMemcpy2DAsync(to.start, to.pitch, from, pitch, width, height, kind, stream);
}

cudaError_t api::cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t array, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  const Box from = rows_in(array, x, y, width, height);
  return api::cudaMemcpy2D(to, pitch, from.start, from.pitch, width, height, kind);
}
cudaError_t api::cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t array,
                                            size_t x, size_t y, size_t width, size_t height,
                                            cudaMemcpyKind kind, cudaStream_t stream) {
  const Box from = rows_in(array, x, y, width, height);
  return api::cudaMemcpy2DAsync(to, pitch, from.start, from.pitch, width, height, kind, stream);
}

cudaError_t api::cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                          cudaArray_const_t array, size_t x, size_t y, size_t width,
                                          size_t height, cudaMemcpyKind kind) {
  const Box from = rows_in(array, x, y, width, height);
  return api::cudaMemcpy2DToArray(to, to_x, to_y, from.start, from.pitch, width, height, kind);
}

cudaError_t api::cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, cudaMemcpyKind kind) {
  return api::cudaMemcpy(byte_in(to, x, y), from, bytes, kind);
}
cudaError_t api::cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind) {
  return api::cudaMemcpy(to, byte_in(from, x, y), bytes, kind);
}

}  // namespace cudalabs::sim
