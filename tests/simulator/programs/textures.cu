// Textures, surfaces and CUDA arrays, marked as in races.cu. The expected values follow from the
// appendix "Texture Fetching" of the CUDA Programming Guide.
#include <cuda_fp16.h>

#include <cmath>
#include <numeric>

#include "tests/simulator/programs/program.h"

namespace {

using Floats = std::vector<float>;
using Object = cudaTextureObject_t;

template <class T>
cudaArray_t array_of(std::vector<T> texels, cudaExtent extent, unsigned flags = 0,
                     cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaMemcpy3DParms copy{};
  CHECK_CUDA(cudaMalloc3DArray(&copy.dstArray, &format, extent, flags));
  copy.extent = {extent.width, std::max<size_t>(extent.height, 1),
                 std::max<size_t>(extent.depth, 1)};
  copy.srcPtr = {texels.data(), extent.width * sizeof(T), extent.width, copy.extent.height};
  copy.kind = cudaMemcpyHostToDevice;
  if (!texels.empty()) CHECK_CUDA(cudaMemcpy3D(&copy));
  return copy.dstArray;
}

Floats count_to(size_t size) {
  Floats numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return numbers;
}

cudaResourceDesc resource(cudaArray_t array) {
  cudaResourceDesc description{};
  description.res.array.array = array;
  return description;
}

cudaResourceDesc resource(float *memory, size_t size) {
  cudaResourceDesc description{};
  description.resType = cudaResourceTypeLinear;
  description.res.linear = {memory, cudaCreateChannelDesc<float>(), size * sizeof(float)};
  return description;
}

cudaTextureDesc sampling(cudaTextureFilterMode filter = cudaFilterModePoint,
                         cudaTextureAddressMode mode = cudaAddressModeClamp,
                         bool is_normalized = false) {
  cudaTextureDesc description{};
  description.filterMode = filter;
  std::fill_n(description.addressMode, 3, mode);
  description.normalizedCoords = is_normalized ? 1 : 0;
  return description;
}

Object texture_of(const cudaResourceDesc &texels, const cudaTextureDesc &how = sampling()) {
  Object texture = 0;
  CHECK_CUDA(cudaCreateTextureObject(&texture, &texels, &how, nullptr));
  return texture;
}

Object surface_of(cudaArray_t array) {
  const cudaResourceDesc texels = resource(array);
  Object surface = 0;
  CHECK_CUDA(cudaCreateSurfaceObject(&surface, &texels));
  return surface;
}

enum Shape : uint8_t { line, plane, volume, lines, planes, cube, cubes };

__global__ void sample(Object texture, Shape shape, float3 at, int layer, float *out) {
  if (shape == line) *out = tex1D<float>(texture, at.x);  // wrong_texture_function
  if (shape == plane) *out = tex2D<float>(texture, at.x, at.y);
  if (shape == volume) *out = tex3D<float>(texture, at.x, at.y, at.z);
  if (shape == lines) *out = tex1DLayered<float>(texture, at.x, layer);
  if (shape == planes) *out = tex2DLayered<float>(texture, at.x, at.y, layer);
  if (shape == cube) *out = texCubemap<float>(texture, at.x, at.y, at.z);
  if (shape == cubes) *out = texCubemapLayered<float>(texture, at.x, at.y, at.z, layer);
}

float sampled(Object texture, Shape shape, float3 at, int layer = 0) {
  const Array<float> out(1);
  sample<<<1, 1>>>(texture, shape, at, layer, out);
  return out.at(0);
}

Floats along_line(Object texture, const Floats &places) {
  Floats values;
  for (const float x : places) values.push_back(sampled(texture, line, {x, 0, 0}));
  return values;
}

template <class T>
__global__ void sample_channels(Object texture, T *out) {
  *out = tex1D<T>(texture, 0);
}

template <class T>
T first_texel(cudaArray_t array, cudaTextureReadMode mode = cudaReadModeElementType) {
  cudaTextureDesc how = sampling();
  how.readMode = mode;
  const Array<T> out(1);
  sample_channels<T><<<1, 1>>>(texture_of(resource(array), how), out);
  return out.at(0);
}

__global__ void fetch(Object even, Object odd, float *out) {
  const Object texture = threadIdx.x % 2 == 0 ? even : odd;
  const int i = static_cast<int>(threadIdx.x) - 1;
  out[threadIdx.x] = tex1Dfetch<float>(texture, i);  // wrong_texel wrong_handle wrong_destroyed
}

__global__ void write_and_fetch(Object texture, float *texels) {
  texels[threadIdx.x] = 1;  // wrong_stale_texel
  __syncthreads();
  texels[2 + threadIdx.x] = tex1Dfetch<float>(texture, 1 - threadIdx.x);  // wrong_stale_texel
}

__global__ void paint(Object surface) {
  const uchar2 value = make_uchar2(threadIdx.x, threadIdx.y);
  surf2Dwrite(value, surface, threadIdx.x * 2, threadIdx.y);  // wrong_surface_index
}

__global__ void read_edges(Object surface, int *out) {
  surf2Dwrite(uchar2{9, 9}, surface, 8, 0, cudaBoundaryModeZero);
  out[0] = surf2Dread<uchar2>(surface, 2, 1).y;
  out[1] = surf2Dread<uchar2>(surface, 100, 0, cudaBoundaryModeClamp).x;
  out[2] = surf2Dread<uchar2>(surface, 2, -1, cudaBoundaryModeZero).x;
}

}  // namespace

PROGRAM(right_address_modes) {
  const cudaResourceDesc texels = resource(array_of<float>({1, 2, 3, 4}, {4, 0, 0}));
  const auto with = [&](cudaTextureAddressMode mode, bool is_normalized = true) {
    cudaTextureDesc how = sampling(cudaFilterModePoint, mode, is_normalized);
    how.borderColor[0] = 9;
    return along_line(texture_of(texels, how), {-0.3F, 0.3F, 1.1F, 2.3F, 5.6F});
  };
  EXPECT(with(cudaAddressModeClamp) == Floats({1, 2, 4, 4, 4}));
  EXPECT(with(cudaAddressModeWrap) == Floats({3, 2, 1, 2, 3}));
  EXPECT(with(cudaAddressModeMirror) == Floats({2, 2, 4, 2, 2}));
  EXPECT(with(cudaAddressModeBorder) == Floats({9, 2, 9, 9, 9}));
  EXPECT(with(cudaAddressModeWrap, false) == Floats({1, 1, 2, 3, 4}));
  EXPECT(along_line(texture_of(texels), {NAN, INFINITY, -INFINITY}) == Floats({1, 4, 1}));
}

PROGRAM(right_linear_filtering) {
  const cudaResourceDesc texels = resource(array_of<float>({256, 512}, {2, 0, 0}));
  const auto with = [&](cudaTextureAddressMode mode, bool is_normalized = false) {
    return texture_of(texels, sampling(cudaFilterModeLinear, mode, is_normalized));
  };
  EXPECT(along_line(with(cudaAddressModeClamp), {0, 0.5F, 0.6F, 1, 9}) ==
         Floats({256, 256, 282, 384, 512}));
  EXPECT(along_line(with(cudaAddressModeBorder), {0, 2.25F}) ==
         Floats({64, 64}));  // With y's border.
  EXPECT(along_line(with(cudaAddressModeWrap, true), {0, 1.125F}) == Floats({384, 320}));
  const Object box =
      texture_of(resource(array_of(count_to(8), {2, 2, 2})), sampling(cudaFilterModeLinear));
  EXPECT(sampled(box, volume, {0.75F, 1, 1.25F}) == 0.25F + 0.5F * 2 + 0.75F * 4);
}

PROGRAM(right_layers_and_cubes) {
  const auto counting = [](cudaExtent extent, unsigned flags) {
    return texture_of(resource(array_of(count_to(48), extent, flags)));
  };
  EXPECT(sampled(counting({4, 0, 3}, cudaArrayLayered), lines, {1, 0, 0}, 2) == 9);
  EXPECT(sampled(counting({4, 2, 3}, cudaArrayLayered), planes, {1, 1, 0}, 7) == 21);
  const Object one = counting({2, 2, 6}, cudaArrayCubemap);
  Floats corners;
  for (const float3 direction :
       {float3{2, 1, 1}, {-2, 1, 1}, {1, 2, 1}, {1, -2, 1}, {1, 1, 2}, {1, 1, -2}})
    corners.push_back(sampled(one, cube, direction));
  EXPECT(corners == Floats({0, 5, 11, 13, 17, 20}));
  const Object two = counting({2, 2, 12}, cudaArrayCubemap | cudaArrayLayered);
  EXPECT(sampled(two, cubes, {-2, 1, 1}, 1) == 29);
}

PROGRAM(right_texel_formats) {
  const cudaExtent one = {1, 0, 0};
  cudaArray_t bytes = array_of<char4>({{-128, -127, 0, 127}}, one);
  EXPECT(first_texel<int4>(bytes).y == -127);
  const auto scaled = first_texel<float4>(bytes, cudaReadModeNormalizedFloat);
  EXPECT(scaled.x == -1 && scaled.y == -1 && scaled.z == 0 && scaled.w == 1);
  cudaArray_t shorts = array_of<ushort2>({{65535, 13107}}, one);
  EXPECT(first_texel<uint2>(shorts).x == 65535);
  EXPECT(first_texel<float2>(shorts, cudaReadModeNormalizedFloat).y == 0.2F);
  EXPECT(first_texel<int4>(array_of<int4>({{1, 2, 3, -4}}, one)).w == -4);
  EXPECT(first_texel<float>(array_of<half>({1.5F}, one, 0, cudaCreateChannelDescHalf())) == 1.5F);
}

PROGRAM(right_textures_of_memory) {
  const Array<float> ones(4, 1), twos(4, 2), out(6);
  fetch<<<1, 6>>>(texture_of(resource(ones, 4)), texture_of(resource(twos, 4)), out);
  EXPECT(out.at(0) == 0 && out.at(1) == 2 && out.at(4) == 1 && out.at(5) == 0);

  cudaPitchedPtr memory{};
  CHECK_CUDA(cudaMalloc3D(&memory, {12, 2, 2}));
  CHECK_CUDA(cudaMemset3D(memory, 0, {12, 1, 2}));
  cudaMemcpy3DParms copy{};
  copy.srcArray = array_of(count_to(8), {4, 2, 0});
  copy.srcPos = {1, 1, 0};
  copy.dstPtr = memory;
  copy.dstPos = {1, 1, 0};
  copy.extent = {2, 1, 1};
  copy.kind = cudaMemcpyDeviceToDevice;
  CHECK_CUDA(cudaMemcpy3D(&copy));
  cudaResourceDesc rows{};
  rows.resType = cudaResourceTypePitch2D;
  rows.res.pitch2D = {memory.ptr, cudaCreateChannelDesc<float>(), 3, 4, memory.pitch};
  EXPECT(sampled(texture_of(rows, sampling(cudaFilterModeLinear)), plane, {2, 2, 0}) == 2.75F);
}

PROGRAM(right_surface) {
  cudaArray_t array = array_of<uchar2>({}, {4, 2, 0}, cudaArraySurfaceLoadStore);
  const Object surface = surface_of(array);
  const Array out(3);
  paint<<<1, dim3(4, 2)>>>(surface);
  read_edges<<<1, 1>>>(surface, out);
  CHECK_CUDA(cudaDestroySurfaceObject(surface));
  EXPECT(out.at(0) == 1 && out.at(1) == 3 && out.at(2) == 0);
  uchar2 column[2];
  CHECK_CUDA(cudaMemcpy2DFromArray(column, 2, array, 4, 0, 2, 2, cudaMemcpyDeviceToHost));
  EXPECT(column[1].x == 2 && column[1].y == 1);
}

PROGRAM(refused_textures) {
  const auto create = [](const cudaResourceDesc &texels, const cudaTextureDesc &how) {
    Object texture = 0;
    return cudaCreateTextureObject(&texture, &texels, &how, nullptr);
  };
  cudaArray_t array = array_of<int>({}, {4, 2, 0});
  EXPECT(create(resource(array), sampling(cudaFilterModeLinear)) == cudaErrorInvalidFilterSetting);
  EXPECT(create(resource(Array<float>(4) + 1, 2), sampling()) == cudaErrorInvalidValue);
  const int row[5] = {};
  EXPECT(cudaMemcpy2DToArray(array, 0, 0, row, 20, 20, 1, cudaMemcpyHostToDevice) ==
         cudaErrorInvalidValue);
  const cudaChannelFormatDesc three = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
  cudaArray_t refused = nullptr;
  EXPECT(cudaMallocArray(&refused, &three, 4) == cudaErrorInvalidChannelDescriptor);
  CHECK_CUDA(cudaFreeArray(array));
  // On a GPU, this one crashes.
  EXPECT(create(resource(array), sampling()) == cudaErrorInvalidResourceHandle);
}

PROGRAM(wrong_texel) {  // that nothing has written
  const Array<float> texels(4);
  const Object texture = texture_of(resource(texels, 4));
  fetch<<<1, 2>>>(texture, texture, Array<float>(2));
}
PROGRAM(wrong_stale_texel) {  // does not see this kernel's writes
  const Array<float> texels(4, 0);
  write_and_fetch<<<1, 2>>>(texture_of(resource(texels, 2)), texels);
}
PROGRAM(wrong_handle) {  // uses the handle 0, which was never created
  fetch<<<1, 1>>>(0, 0, Array<float>(1));
}
PROGRAM(wrong_destroyed) {  // uses an object that was destroyed
  const Object texture = texture_of(resource(Array<float>(4, 0), 4));
  CHECK_CUDA(cudaDestroyTextureObject(texture));
  fetch<<<1, 1>>>(texture, texture, Array<float>(1));
}
PROGRAM(wrong_texture_function) {  // uses a texture of linear memory
  sampled(texture_of(resource(Array<float>(4, 0), 4)), line, {});
}
PROGRAM(wrong_freed_array) {  // a use of freed memory
  cudaArray_t array = array_of(count_to(4), {4, 0, 0});
  const Object texture = texture_of(resource(array));
  CHECK_CUDA(cudaFreeArray(array));
  sampled(texture, line, {});
}
PROGRAM(wrong_surface_index) {  // uses (8, 0, 0) in a surface that ends at (6, 1, 0)
  paint<<<1, 5>>>(surface_of(array_of<uchar2>({}, {4, 2, 0}, cudaArraySurfaceLoadStore)));
}
