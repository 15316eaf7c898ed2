#include "search/tool/file_search.h"

#include <atomic>

#include "common/cpu/simd.h"
#include "common/io/tool.h"

namespace cudalabs::search {
namespace {

constexpr size_t offsets_a_fetch = 1 << 17;

uint64_t count_newlines(Text text) {
  return vectorized([text] { return std::ranges::count(text, '\n'); });
}

}  // namespace

// Chunks overlap by one byte less than the keyword, so each match lies whole in exactly one. At
// worst a worker holds, for each byte, the byte itself, an offset, and a byte of KMP's table.
FileSearch::FileSearch(const Variant &variant, Query query, const SearchRules &rules,
                       std::function<void()> on_chunk)
    : variant_(variant),
      query_(std::move(query)),
      rules_(rules),
      on_chunk_(std::move(on_chunk)),
      plan_(variant.backend, query_.keyword.size() - 1, needs_offsets() ? 2 + sizeof(uint64_t) : 2),
      stream_(plan_),
      workers_(plan_.workers) {}

uint64_t FileSearch::search(InputFile &file, const OnMatch &on_match) {
  std::atomic<uint64_t> all_matches = 0;
  ChunkHandlers handlers{[&](size_t worker, const Chunk &chunk) {
    search_chunk(workers_[worker], chunk);
    all_matches += workers_[worker].total;
  }};
  if (!needs_offsets() && rules_.max_count == UINT64_MAX) {  // Then no chunk waits for another.
    stream_.run(file, handlers);
    return all_matches;
  }
  Progress progress;
  handlers.is_prompt = true;
  handlers.report = [&](size_t worker, const Chunk &chunk) {
    report_chunk(workers_[worker], chunk, progress, on_match);
    on_chunk_();
    return progress.matches < rules_.max_count;
  };
  stream_.run(file, handlers);
  return std::min(progress.matches, rules_.max_count);
}

void FileSearch::for_each_match(Worker &worker, const auto &goes_on_after) {
  for (size_t first = 0; first < worker.total; first += offsets_a_fetch) {
    const size_t count = std::min<size_t>(offsets_a_fetch, worker.total - first);
    if (!std::ranges::all_of(worker.runner->output<uint64_t>(1 + first, count), goes_on_after))
      return;
  }
}

uint64_t FileSearch::search_lines(InputFile &file, const LineCollector::OnLine &on_line) {
  LineCollector lines(rules_.count_only ? nullptr : on_line, rules_.max_count);
  const auto work = [&](size_t worker, const Chunk &chunk) {
    search_chunk(workers_[worker], chunk);
  };
  const auto report = [&](size_t worker, const Chunk &chunk) {
    for_each_match(workers_[worker], [&](uint64_t at) { return lines.add_match(chunk, at), true; });
    lines.end_chunk(chunk);
    on_chunk_();
    return lines.count() < rules_.max_count;
  };
  stream_.run(file, {work, report, /*is_prompt=*/true});
  return lines.count();
}

void FileSearch::search_chunk(Worker &worker, const Chunk &chunk) {
  if (!worker.runner)
    worker.runner.emplace(variant_, query_.operands(stream_.largest_chunk(), capacity()));
  worker.runner->run(query_.operands(chunk.text, capacity()));
  if (rules_.line_numbers && !rules_.by_lines && !chunk.is_last)
    worker.newlines = count_newlines(chunk.text.first(chunk.step));
  worker.total = worker.runner->output<uint64_t>(0, 1)[0];
  if (rules_.verify) {
    const size_t written = 1 + std::min<size_t>(worker.total, capacity());
    const Answer gold = query_.reference_answer(chunk.text, capacity());
    require_no_fault(gold.find_fault(worker.runner->output<uint64_t>(0, written)));
  }
}

void FileSearch::report_chunk(Worker &worker, const Chunk &chunk, Progress &progress,
                              const OnMatch &on_match) {
  if (!needs_offsets()) {
    progress.matches += worker.total;
    return;
  }
  uint64_t line = progress.line;
  size_t line_known_at = 0;
  for_each_match(worker, [&](uint64_t at) {
    if (progress.matches == rules_.max_count) return false;
    const uint64_t offset = chunk.offset + at;
    if (offset < progress.next_allowed) return true;
    if (rules_.no_overlap) progress.next_allowed = offset + query_.keyword.size();
    ++progress.matches;
    if (rules_.line_numbers) {
      line += count_newlines(chunk.text.subspan(line_known_at, at - line_known_at));
      line_known_at = at;
    }
    if (!rules_.count_only) on_match(offset, line);
    return true;
  });
  progress.line += worker.newlines;
}

}  // namespace cudalabs::search
