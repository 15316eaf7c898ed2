// `histogram run`: counts the IDs in a user's file.
#include "common/gpu/cuda_only.h"
#include "common/gpu/device.h"
#include "common/harness/file_options.h"
#include "common/harness/report.h"
#include "common/harness/selection.h"
#include "common/harness/trial.h"
#include "common/io/integers.h"
#include "common/io/output.h"
#include "histogram/exact_counts.h"
#include "histogram/lab.h"

namespace cudalabs::histogram {
namespace {

using Counts = std::vector<uint64_t>;
using Ids = std::span<const uint32_t>;

constexpr size_t chunk_ids = 1 << 22;

void add_plainly(Ids ids, Counts &counts) {
  for (const uint32_t id : ids) ++counts[id];
}

void add_exactly_on_gpu(Ids ids, Counts &counts) {
  const Stream stream;
  const Memory device_ids = Memory::on_device(ids.size_bytes());
  const Memory device_counts = Memory::on_device(bin_count * sizeof(uint64_t));
  const Memory tile_queue = Memory::on_device(sizeof(uint32_t));
  stream.zero(tile_queue);
  stream.copy(device_ids.data(), ids.data(), device_ids.size());
  stream.copy(device_counts.data(), counts.data(), device_counts.size());
  check_cuda(CUDA_ONLY(add_exact_counts)(device_ids.data<uint32_t>(), ids.size(),
                                         device_counts.data<uint64_t>(),
                                         tile_queue.data<uint32_t>(), stream.get()),
             "counting");
  stream.copy(counts.data(), device_counts.data(), device_counts.size());
  stream.wait();
}

// Clamping the sum of clamped chunks gives the same bins as clamping once.
void add_saturating(const Variant &variant, Ids ids, Counts &counts) {
  const Grid grid(1, ids.size());
  std::ranges::copy(ids, grid.row(0).begin());
  const std::vector<std::byte> bins = solve(variant, HistogramProblem(grid, Bins{}));
  for (size_t bin = 0; bin < bin_count; ++bin) counts[bin] += std::to_integer<int>(bins[bin]);
}

size_t choose_bins(const Options &options, const ValueReader &reader) {
  if (const auto bins = options.integer("bins", 1, bin_count)) return *bins;
  const size_t bins = reader.levels().value_or(bin_count);
  if (bins <= bin_count) return bins;
  throw BadInput(options.arguments()[0], ": the image has ", bins, " levels, but at most ",
                 bin_count, " bins are supported");
}

}  // namespace

Exit run_on_files(const Lab &lab, const Options &options) {
  if (options.arguments().size() != 1) throw BadInput("run takes one FILE; see --help");
  if (options.all("column").size() > 1) throw BadInput("run takes one --column");
  const bool exact = options.has("exact");
  const Variant &variant = variant_for_files(lab, options);
  if (exact && variant.backend == Backend::cuda && variant.name != "opt") {
    throw BadInput("the variant ", variant.name, " stops at 255, so it cannot serve --exact");
  }
  const auto reader = open_values(options.arguments()[0], read_options(options));
  const size_t bins = choose_bins(options, *reader);
  const IntegerRange range{0, static_cast<int64_t>(bins) - 1,
                           concat("for ", count_of(bins, "bin"), " (0 to ", bins - 1, ")")};
  Output output(options.text("output"), options.arguments());

  Counts counts(bin_count);
  Counts expected(bin_count);
  std::vector<uint32_t> ids;
  for (bool more = true; more; ids.clear()) {
    while (more && ids.size() < chunk_ids) more = read_integers(*reader, range, ids);
    if (!exact) {
      add_saturating(variant, ids, counts);
    } else if (variant.backend == Backend::cuda) {
      add_exactly_on_gpu(ids, counts);
    } else {
      add_plainly(ids, counts);
    }
    if (options.has("verify")) add_plainly(ids, expected);
  }
  for (Counts *result : {&counts, &expected}) {
    result->resize(bins);
    for (uint64_t &count : *result) count = std::min(count, exact ? UINT64_MAX : UINT8_MAX);
  }
  if (options.has("verify")) require_no_fault(first_difference<uint64_t>("bin", counts, expected));

  if (options.has("json")) {
    output << json_report(lab, variant.backend).add("exact", exact).add("bins", counts).line();
  } else {
    for (size_t bin = 0; bin < bins; ++bin) output << bin << '\t' << counts[bin] << '\n';
  }
  output.finish();
  if (const size_t full = std::ranges::count(counts, UINT8_MAX); !exact && full > 0) {
    print_note(count_of(full, "bin") + " saturated at 255; --exact counts further");
  }
  return Exit::ok;
}

}  // namespace cudalabs::histogram
