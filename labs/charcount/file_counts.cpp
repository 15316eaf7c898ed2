#include "charcount/file_counts.h"

#include <mutex>

#include "charcount/problem.h"
#include "charcount/utf8_count.h"
#include "common/gpu/cuda_only.h"
#include "common/gpu/device.h"
#include "common/harness/station.h"
#include "common/text/chunk_stream.h"

namespace cudalabs::charcount {
namespace {

// A character has up to 3 more bytes after its first. So a chunk counts those that start between
// two margins of 3 bytes: it may have to look back into one, and ahead into the other.
constexpr size_t margin = 3;

size_t counted_begin(const Chunk &chunk) { return chunk.offset == 0 ? 0 : margin; }
size_t counted_end(const Chunk &chunk) { return chunk.text.size() - (chunk.is_last ? 0 : margin); }

void add_to(Counts &totals, std::span<const uint64_t> counts) {
  for (size_t i = 0; i < counts.size(); ++i) totals[i] += counts[i];
}

class CpuCharacters {
 public:
  explicit CpuCharacters(size_t workers) : counts_(workers) {}

  void add(size_t worker, const Chunk &chunk) {
    counts_[worker].resize(character_bins);
    uint64_t *counts = counts_[worker].data();
    for_each_character(chunk.text.data(), chunk.text.size(), counted_begin(chunk),
                       counted_end(chunk), [counts](uint32_t bin) { ++counts[bin]; });
  }

  Counts totals() const {
    Counts totals(character_bins);
    for (const Counts &counts : counts_) add_to(totals, counts);
    return totals;
  }

 private:
  std::vector<Counts> counts_;
};

class GpuCharacters {
 public:
  GpuCharacters(size_t workers, size_t chunk_bytes)
      : streams_(workers), counts_(Memory::on_device(character_bins * sizeof(uint64_t))) {
    for (size_t i = 0; i < workers; ++i) texts_.push_back(Memory::on_device(chunk_bytes));
    streams_[0].zero(counts_);
    streams_[0].wait();
  }

  void add(size_t worker, const Chunk &chunk) {
    const Stream &stream = streams_[worker];
    auto *text = texts_[worker].data<uint8_t>();
    stream.copy(text, chunk.text.data(), chunk.text.size());
    check_cuda(
        CUDA_ONLY(add_characters)(text, chunk.text.size(), counted_begin(chunk), counted_end(chunk),
                                  counts_.data<uint64_t>(), stream.get()),
        "counting characters");
    stream.wait();
  }

  Counts totals() const {
    Counts totals(character_bins);
    streams_[0].copy(totals.data(), counts_.data(), counts_.size());
    streams_[0].wait();
    return totals;
  }

 private:
  std::vector<Stream> streams_;
  std::vector<Memory> texts_;
  Memory counts_;
};

// The reference for characters: decodes from the first byte to the last, on one thread.
class SerialCharacters {
 public:
  void add(const Chunk &chunk) {
    if (chunk.offset == 0) position_ = 0;
    while (position_ < chunk.offset + counted_end(chunk)) {
      const Text rest = chunk.text.subspan(position_ - chunk.offset);
      const Utf8Character character = decode_utf8(rest.data(), rest.size());
      ++totals_[character.valid ? character.code : invalid_sequence];
      position_ += character.length;
    }
  }

  const Counts &totals() const { return totals_; }

 private:
  Counts totals_ = Counts(character_bins);
  uint64_t position_ = 0;
};

// Reads past a byte-order mark. For UTF-16, returns its decoder.
std::optional<Utf16Decoder> take_byte_order_mark(InputFile &file) {
  const std::string start(file.peek(4));
  if (starts_as_utf32(start))
    throw BadInput(file.name(), ": is UTF-32; save it as UTF-8 or UTF-16");
  if (start.starts_with(utf8_byte_order_mark)) file.read(utf8_byte_order_mark.size());
  const auto order = utf16_byte_order(start);
  if (!order) return std::nullopt;
  file.read(2);
  return Utf16Decoder(*order);
}

template <class Counter>
Counts count_characters(const std::vector<std::string> &paths, ChunkStream &stream, Counter counter,
                        bool verify) {
  std::optional<SerialCharacters> reference;
  ChunkHandlers handlers{[&](size_t worker, const Chunk &chunk) { counter.add(worker, chunk); }};
  if (verify) {
    reference.emplace();
    handlers.hand_in = [&](size_t, const Chunk &chunk) {
      reference->add(chunk);
      return true;
    };
  }
  for (const std::string &path : paths) {
    InputFile file(path);
    auto decoder = take_byte_order_mark(file);
    stream.run(file, handlers, decoder ? &*decoder : nullptr);
  }
  Counts totals = counter.totals();
  if (verify) {
    require_no_fault(first_difference<uint64_t>("the count of code", totals, reference->totals()));
  }
  return totals;
}

}  // namespace

Counts count_bytes_of(const std::vector<std::string> &paths, const Variant &variant, bool verify) {
  const ChunkPlan plan(variant.backend, 0);
  ChunkStream stream(plan);
  std::vector<std::optional<Station>> stations(plan.workers);
  Counts totals(byte_values);
  std::mutex totals_mutex;

  const auto count_chunk = [&](size_t worker, const Chunk &chunk) {
    std::optional<Station> &station = stations[worker];
    if (!station) station.emplace(variant, CharcountProblem(TextBlock(stream.largest_chunk())));
    const CharcountProblem problem{TextBlock(chunk.text)};
    station->solve(problem);
    const auto counts = station->output<uint64_t>(0, byte_values);
    if (verify) require_no_fault(problem.find_fault(std::as_bytes(counts)));
    const std::scoped_lock lock(totals_mutex);
    add_to(totals, counts);
  };
  for (const std::string &path : paths) {
    InputFile file(path);
    stream.run(file, {count_chunk});
  }
  return totals;
}

Counts count_characters_of(const std::vector<std::string> &paths, Backend backend, bool verify) {
  constexpr size_t max_workers = 8;  // On the CPU, each has 9 MB of counts.
  ChunkPlan plan(backend, 2 * margin);
  plan.workers = std::min(plan.workers, max_workers);
  ChunkStream stream(plan);
  if (backend == Backend::cpu)
    return count_characters(paths, stream, CpuCharacters(plan.workers), verify);
  return count_characters(paths, stream, GpuCharacters(plan.workers, stream.largest_chunk().size()),
                          verify);
}

}  // namespace cudalabs::charcount
