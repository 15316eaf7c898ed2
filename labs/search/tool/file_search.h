// Streams files through a variant, and reports their matches in order.
#pragma once

#include "common/io/chunk_runner.h"
#include "common/io/chunk_stream.h"
#include "search/tool/matching_lines.h"
#include "search/tool/query.h"

namespace cudalabs::search {

struct SearchRules {
  bool count_only = false;
  bool no_overlap = false;
  bool line_numbers = false;
  bool verify = false;
  bool by_lines = false;  // Then lines are counted and numbered, instead of matches.
  uint64_t max_count = UINT64_MAX;
};

class FileSearch {
 public:
  // `line` counts from 1, and means something only with SearchRules::line_numbers.
  using OnMatch = std::function<void(uint64_t offset, uint64_t line)>;

  // `on_chunk` is called whenever all that has been read so far has been reported.
  FileSearch(const Variant &variant, Query query, const SearchRules &rules,
             std::function<void()> on_chunk);

  // Returns the number of matches. With count_only, `on_match` is not called.
  uint64_t search(InputFile &file, const OnMatch &on_match);
  // The same for lines.
  uint64_t search_lines(InputFile &file, const LineCollector::OnLine &on_line);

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

  bool needs_offsets() const { return !rules_.count_only || rules_.no_overlap || rules_.by_lines; }
  size_t capacity() const { return needs_offsets() ? plan_.max_step : 0; }
  void search_chunk(Worker &worker, const Chunk &chunk);
  void for_each_match(Worker &worker, const auto &goes_on_after);
  void report_chunk(Worker &worker, const Chunk &chunk, Progress &progress,
                    const OnMatch &on_match);

  const Variant &variant_;
  Query query_;
  SearchRules rules_;
  std::function<void()> on_chunk_;
  ChunkPlan plan_;
  ChunkStream stream_;
  std::vector<Worker> workers_;
};

}  // namespace cudalabs::search
