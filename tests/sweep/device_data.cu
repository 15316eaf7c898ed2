#include "device_data.h"

#include "common/gpu/device.h"
#include "common/gpu/launch.cuh"

namespace cudalabs::sweep {
namespace {

constexpr unsigned threads = 256;

__device__ uint32_t scrambled(uint64_t index) {
  uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  return (bits ^ bits >> 27) * 0x94d049bb133111eb >> 32;
}

__global__ void draw_words(uint32_t *words, size_t count, uint64_t range, uint32_t stride,
                           bool skewed) {
  for (size_t i = grid_thread(); i < count; i += grid_size()) {
    const uint32_t bits = scrambled(i);
    const auto rank = static_cast<uint32_t>(powf(range, bits * 0x1p-32F) - 1);
    words[i] = (skewed ? rank : bits * range >> 32) * stride;
  }
}

__global__ void draw_letters(uint8_t *text, size_t count) {
  for (size_t i = grid_thread(); i < count; i += grid_size()) {
    text[i] = 'a' + scrambled(i % 7700 < 64 ? i % 7700 : i) % 26;
  }
}

__global__ void compare(const uint32_t *one, const uint32_t *other, size_t count, bool *differ) {
  for (size_t i = grid_thread(); i < count; i += grid_size()) {
    if (one[i] != other[i]) *differ = true;
  }
}

}  // namespace

Memory random_words(size_t count, uint64_t range, uint32_t stride, bool skewed) {
  Memory words = device_memory(count * sizeof(uint32_t));
  draw_words<<<resident_blocks(threads), threads>>>(reinterpret_cast<uint32_t *>(words.get()),
                                                    count, range, stride, skewed);
  CHECK_CUDA(cudaDeviceSynchronize());
  return words;
}

Memory random_letters(size_t count) {
  Memory text = device_memory(count);
  draw_letters<<<resident_blocks(threads), threads>>>(reinterpret_cast<uint8_t *>(text.get()),
                                                      count);
  CHECK_CUDA(cudaDeviceSynchronize());
  return text;
}

bool are_equal(const Memory &one, const Memory &other, size_t bytes) {
  const Memory flag = device_memory(sizeof(bool));
  CHECK_CUDA(cudaMemset(flag.get(), 0, sizeof(bool)));
  compare<<<resident_blocks(threads), threads>>>(
      reinterpret_cast<uint32_t *>(one.get()), reinterpret_cast<uint32_t *>(other.get()),
      bytes / sizeof(uint32_t), reinterpret_cast<bool *>(flag.get()));
  bool differ = true;
  CHECK_CUDA(cudaMemcpy(&differ, flag.get(), sizeof differ, cudaMemcpyDeviceToHost));
  return !differ;
}

}  // namespace cudalabs::sweep
