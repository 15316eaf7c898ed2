// Streams a file or pipe of any size through a few workers, in bounded memory.
//
// Each worker is a thread with a buffer: it reads a chunk, works on it and reports the result.
// With several of them, reading overlaps computing, and on a GPU the copies overlap the kernels
// too.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "common/cli/variant.h"
#include "common/gpu/resources.h"
#include "common/io/stream/input_file.h"
#include "common/text_span.h"

namespace cudalabs {

// A chunk holds `step` bytes of the stream, and then the overlap. The next chunk starts with that
// overlap. A chunk is shorter if it is the last, or if a slow pipe stalls after it. Even an empty
// stream has one chunk.
struct Chunk {
  Text text;
  uint64_t number, offset;
  size_t step;
  bool is_last;
  std::optional<MappedBytes> mapping;
};

struct ChunkPlan {
  // Chooses a chunk size that suits the backend and is much longer than the overlap. A worker needs
  // `host_bytes` of memory for each byte of a chunk. That may limit the size and the number of
  // workers.
  ChunkPlan(Backend where, size_t overlap_bytes, size_t host_bytes = 1);

  Backend backend;
  size_t overlap;
  size_t max_step;
  size_t workers;
};

struct ChunkHandlers {
  // Runs on many chunks at once. `worker` is below ChunkPlan::workers.
  std::function<void(size_t worker, const Chunk &)> work;
  // If given, it runs after `work`, one chunk at a time and in order. Returning false ends the
  // stream.
  std::function<bool(size_t worker, const Chunk &)> report = nullptr;
  bool is_prompt = false;  // Handle what a slow pipe has sent, without waiting for more.
};

class ChunkStream {
 public:
  explicit ChunkStream(const ChunkPlan &plan);

  // A chunk of the greatest length, with no meaningful contents.
  Text largest_chunk() const {
    return view_as<uint8_t>({buffers_[0].get(), plan_.max_step + plan_.overlap});
  }

  void run(InputFile &file, const ChunkHandlers &handlers);

 private:
  ChunkPlan plan_;
  std::vector<Memory> buffers_;
};

}  // namespace cudalabs
