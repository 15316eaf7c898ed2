#include "common/gpu/staging.h"

#include "common/arguments.h"
#include "common/arithmetic.h"

namespace cudalabs {
namespace {

std::vector<size_t> starts_of(const std::vector<size_t> &part_bytes) {
  std::vector<size_t> starts = {0};
  for (const size_t bytes : part_bytes) starts.push_back(starts.back() + round_up(bytes, 256));
  return starts;
}

}  // namespace

Staging::Staging(const std::vector<size_t> &part_bytes)
    : starts_(starts_of(part_bytes)), memory_(device_memory(starts_.back())) {}

void Staging::upload(void *to, const void *from, size_t row_bytes, size_t rows,
                     size_t pitch_bytes) const {
  copy_rows(to, row_bytes, from, pitch_bytes, row_bytes, rows);
}

void Staging::upload(void *to, const View &from) const {
  const size_t bytes = number_bytes(from.type), piece = std::min(from.size(), (16 << 20) / bytes);
  const Memory buffer = host_memory(piece * bytes);
  for (size_t first = 0; first < from.size(); first += piece) {
    const size_t count = std::min(piece, from.size() - first);
    upload(static_cast<std::byte *>(to) + first * bytes,
           from.side_by_side(first, count, buffer.get()), count * bytes);
    wait();
  }
}

void Staging::download(void *to, const void *from, size_t row_bytes, size_t rows,
                       size_t pitch_bytes) const {
  copy_rows(to, pitch_bytes, from, row_bytes, row_bytes, rows);
  wait();
}

void Staging::wait() const { check_cuda(cudaStreamSynchronize(stream()), "waiting for the GPU"); }

void Staging::copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                        size_t row_bytes, size_t rows) const {
  if (rows == 0 || row_bytes == 0) return;
  if (rows == 1 || to_pitch == from_pitch) {
    check_cuda(cudaMemcpyAsync(to, from, rows * row_bytes, cudaMemcpyDefault, stream()), "copying");
  } else if (std::max(to_pitch, from_pitch) <= max_copy_pitch) {
    check_cuda(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault,
                                 stream()),
               "copying");
  } else {
    for (size_t row = 0; row < rows; ++row) {
      copy_rows(static_cast<std::byte *>(to) + row * to_pitch, 0,
                static_cast<const std::byte *>(from) + row * from_pitch, 0, row_bytes, 1);
    }
  }
}

}  // namespace cudalabs
