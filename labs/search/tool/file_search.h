// Streams files through a variant, and reports their matches in order.
#pragma once

#include "common/io/chunk_runner.h"
#include "common/io/chunk_stream.h"
#include "search/tool/query.h"

namespace cudalabs::search {

struct SearchRules {
  bool count_only = false;
  bool no_overlap = false;
  bool line_numbers = false;
  bool verify = false;
  uint64_t max_count = UINT64_MAX;
};

class FileSearch {
 public:
  // `line` counts from 1, and means something only with SearchRules::line_numbers.
  using OnMatch = std::function<void(uint64_t offset, uint64_t line)>;

  FileSearch(const Variant &variant, Query query, const SearchRules &rules);

  // Returns the number of matches. With count_only, `on_match` is not called.
  uint64_t search(InputFile &file, const OnMatch &on_match);

 private:
  struct Worker {
    std::optional<ChunkRunner> runner;
    uint64_t total = 0;     // In its latest chunk.
    uint64_t newlines = 0;  // From the start of that chunk to the start of the next.
  };

  // How far the file has been reported.
  struct Progress {
    uint64_t matches = 0;
    uint64_t next_allowed = 0;
    uint64_t line = 1;
  };

  bool needs_offsets() const { return !rules_.count_only || rules_.no_overlap; }
  size_t capacity() const { return needs_offsets() ? plan_.max_step : 0; }
  void search_chunk(Worker &worker, const Chunk &chunk);
  void report_chunk(Worker &worker, const Chunk &chunk, Progress &progress,
                    const OnMatch &on_match);

  const Variant &variant_;
  Query query_;
  SearchRules rules_;
  ChunkPlan plan_;
  ChunkStream stream_;
  std::vector<Worker> workers_;
};

}  // namespace cudalabs::search
