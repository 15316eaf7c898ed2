// The histogram on the CPU: divides the work among threads, each of which runs a SampleAdder.
//
// With many series, each thread takes whole ones. Otherwise each takes an equal part of every
// series, and adds it to a table of its own. With many bins and few samples, such tables would cost
// more than they save. One thread then adds straight to the result.
#include "histogram/library/cpu/cpu_histogram.h"

#include <numeric>
#include <vector>

#include "histogram/library/cpu/add_samples.h"

namespace cudalabs::histogram {
namespace {

constexpr size_t samples_worth_a_thread = 1 << 16;
constexpr size_t table_budget_bytes = 64 << 20;

template <class Sum>
Rejected add_by_series(const Job &job, const Scales &scales, Sum *sums, bool accumulate) {
  const size_t work = job.series() * job.series_length() + job.all_bins();
  std::vector<Rejected> of_parts(threads_worth(work, samples_worth_a_thread));
  on_threads(of_parts.size(), [&](size_t part) {
    SampleAdder adder(job, scales, sums);
    const IndexRange own = IndexRange{0, job.series()}.part(part, of_parts.size());
    own.in_pieces(std::max<size_t>(16, 8192 / job.bins()), [&](IndexRange series) {
      if (!accumulate)
        std::fill_n(sums + series.begin * job.bins(), series.size() * job.bins(), Sum{});
      adder.add(series, {0, job.series_length()});
    });
    of_parts[part] = adder.rejected;
  });
  for (size_t part = 1; part < of_parts.size(); ++part) of_parts[0] += of_parts[part];
  return of_parts[0];
}

// The tables are added up in a fixed order, so that real sums are the same in every run.
template <class Entry, class Sum>
Rejected add_by_parts(const Job &job, const Scales &scales, Sum *sums, IndexRange round) {
  const size_t bins = job.all_bins();
  const size_t threads = std::min(
      threads_worth(job.series() * round.size(), std::max(samples_worth_a_thread, 2 * bins)),
      table_budget_bytes / (bins * sizeof(Entry) + 1));
  if (threads <= 1) {
    SampleAdder adder(job, scales, sums);
    adder.add({0, job.series()}, round);
    return adder.rejected;
  }
  std::vector<std::pair<std::vector<Entry>, Rejected>> parts(threads);
  on_threads(threads, [&](size_t part) {
    std::vector<Entry> table(bins + 16);  // No two threads share a cache line.
    SampleAdder adder(job, scales, table.data());
    adder.add({0, job.series()}, round.part(part, threads));
    parts[part] = {std::move(table), adder.rejected};
  });
  Rejected rejected{};
  for (const auto &[table, of_part] : parts) {
    for (size_t bin = 0; bin < bins; ++bin) sums[bin] += table[bin];
    rejected += of_part;
  }
  return rejected;
}

template <class Sum>
Rejected add_up(const Job &job, const Scales &scales, const Totals &totals, Sum *sums) {
  if (job.series() >= 8 * size_t(omp_get_max_threads()))
    return add_by_series(job, scales, sums, totals.accumulate);
  if (!totals.accumulate) std::fill_n(sums, job.all_bins(), Sum{});
  if constexpr (sizeof(Sum) == sizeof(uint64_t)) {
    if (job.weights) return add_by_parts<Sum>(job, scales, sums, {0, job.series_length()});
  }
  Rejected rejected{};
  const auto is_full = [](uint8_t count) { return count == UINT8_MAX; };
  for (size_t begin = 0, length = job.first_round(totals); begin < job.series_length();
       begin += std::exchange(length, std::min(16 * length, Job::longest_round))) {
    const IndexRange round{begin, std::min(begin + length, job.series_length())};
    rejected += add_by_parts<uint32_t>(job, scales, sums, round);
    if (job.may_stop_early(totals) &&
        std::ranges::all_of(std::span(totals.saturating, job.bins()), is_full))
      break;
  }
  return rejected;
}

template <class Total>
void divide(const Job &job, const Scales &scales, const Total *totals, double *density) {
  for (size_t first = 0; first < job.all_bins(); first += scales.bins) {
    stop_if_interrupted();
    const double sum = std::accumulate(totals + first, totals + first + scales.bins, 0.0L);
    for (uint32_t bin = 0; bin < scales.bins; ++bin)
      density[first + bin] = scales.density(bin, totals[first + bin], sum);
  }
}

}  // namespace

void cpu_histogram(const Arrays &arrays, const Totals &totals) {
  const Job job(arrays);
  Scales scales(job);
  std::vector<std::byte> tables(scales.table_bytes());
  scales.put_tables_at(tables.data());
  for (const Scale &scale : scales.of) {
    if (scale.table_bytes() > 0) scale.fill_table(0, 1);
  }
  const Rejected rejected = with_totals(totals, [&]<class Total>(Total *bins) {
    using Count = std::conditional_t<sizeof(Total) == 1, SaturatingCount, uint64_t>;
    using Sum = std::conditional_t<std::is_integral_v<Total>, Count, double>;  // It may wrap.
    const Rejected of_call = add_up(job, scales, totals, reinterpret_cast<Sum *>(bins));
    if (totals.density != nullptr) divide(job, scales, bins, totals.density);
    return of_call;
  });
  if (totals.rejected == nullptr) return;
  if (!totals.accumulate) *totals.rejected = {};
  *totals.rejected += rejected;
}

}  // namespace cudalabs::histogram
