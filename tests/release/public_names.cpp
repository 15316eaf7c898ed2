// A user's program, written against release 795c806. It uses every name that the installed headers
// offered, and must build and pass for ever: add to it, but change nothing.
#include <cudalabs/charcount.h>
#include <cudalabs/histogram.h>
#include <cudalabs/matmul.h>
#include <cudalabs/mode.h>
#include <cudalabs/search.h>

#include <cstdio>
#include <cstdlib>

#define EXPECT(condition) ((condition) || (std::puts("FAILED " #condition), std::exit(1), false))

namespace {

using cudalabs::Status;
using cudalabs::Where;
using namespace cudalabs::histogram;

static_assert(HISTO_WIDTH == 1024 && HISTO_HEIGHT == 1 && HISTO_LOG == 10);
static_assert(max_bins == 1 << 24 && Keyword::max_size == 1 << 20);
static_assert(!is_real(SampleType::u32) && is_real(SampleType::f32) && is_real(SampleType::f64));
static_assert(sample_bytes(SampleType::u8) == 1 && sample_bytes(SampleType::u16) == 2);
static_assert(static_cast<int>(SampleType::u32) == 2 && static_cast<int>(SampleType::f64) == 4);
static_assert(Status::done == 0 && Status::bad_argument == 1 && Status::no_gpu == 2 &&
              Status::out_of_memory == 3 && Status::system_error == 4);

void histograms() {
  const float values[] = {0.1F, 0.6F, 0.9F, 7};
  const Samples samples{SampleType::f32, values, nullptr, 4, 1, 4};
  const Binning binning{Axis{2, 0, 1, false}, Axis{}, 0, false};
  uint64_t exact[2];
  Rejected rejected{};
  const Counts counts{exact, nullptr, &rejected, false};
  EXPECT(samples.type == SampleType::f32 && samples.values && !samples.paired);
  EXPECT(samples.size() == samples.height * samples.width && samples.pitch == 4);
  EXPECT(binning.bins() == binning.rows.bins * size_t{binning.columns.bins} && !binning.all_valid);
  EXPECT(binning.rows.low < binning.rows.high && !binning.rows.float_range && !binning.row_shift);
  EXPECT(counts.exact && !counts.saturating && counts.rejected && !counts.accumulate);
  EXPECT(find_flaw(samples, binning, counts) == nullptr);
  EXPECT(cudalabs::host_histogram(samples, binning, counts).ok());
  EXPECT(exact[0] == 1 && exact[1] == 2 && rejected.out_of_range == 1 && !rejected.not_a_number);

  uint32_t ids[] = {5, 5};
  uint32_t *rows[] = {ids};
  uint8_t bins[HISTO_HEIGHT * HISTO_WIDTH];
  EXPECT(ref_2dhisto(rows, 1, 2, bins) == 0 && bins[5] == 2);
}

void texts() {
  const uint8_t text[] = {'a', 'A', 'a'};
  uint64_t counts[256];
  EXPECT(cudalabs::host_charcount(text, 3, counts, Where::cpu).ok() && counts['a'] == 2);

  const Keyword keyword{text, 2, true};
  uint64_t offsets[2];
  uint64_t total = 0;
  const Matches matches{offsets, 2, &total};
  EXPECT(keyword.bytes && keyword.size == 2 && keyword.ignore_case && keyword.fold('A') == 'a');
  EXPECT(keyword.starts_at(text + 1) && keyword.places_in(3) == 2);
  EXPECT(cudalabs::host_search(text, 3, keyword, matches, Where::best).ok());
  EXPECT(*matches.total == matches.capacity && matches.offsets[1] == 1);
}

void numbers() {
  const int32_t values[] = {3, 2, 3};
  int32_t c = 0;
  const Product p{1, 1, 3, values, 3, values, 1, &c, 1};
  EXPECT(p.m == p.n && p.k == p.lda && p.ldb == p.ldc && p.a == p.b && p.c == &c);
  EXPECT(cudalabs::host_matmul(p).ok() && c == 22);
  p.set_c(0, 0, p.a_at(0, 1) + p.b_at(9, 0));
  EXPECT(c == 2);

  struct Mode mode{};
  EXPECT(cudalabs::host_mode(values, 3, &mode).ok() && mode.value == 3 && mode.count == 2);
  EXPECT(mode == ref_mode(values, 3));
  const Status refusal = cudalabs::host_mode(values, 0, &mode, Where::gpu);
  const Status::Code code = refusal.code;
  EXPECT(code == Status::bad_argument && !refusal.message.empty());
}

// No name is overloaded, so each has a type. A null pointer is refused even without a GPU.
void device_functions() {
  const auto prepare = {gpu_histogram_prepare, opt_2dhisto_prepare, opt_charcount_prepare};
  for (const auto function : prepare) EXPECT(function(nullptr, 0, nullptr) != cudaSuccess);
  const auto refuses = [](auto *function, auto... arguments) {
    return function(arguments..., nullptr, 0, nullptr) == cudaErrorInvalidValue;
  };
  EXPECT(refuses(gpu_histogram, Samples{}, Binning{}, Counts{}));
  EXPECT(refuses(opt_2dhisto, nullptr, 1, 1, 1, nullptr));
  EXPECT(refuses(opt_charcount, nullptr, 1, nullptr));
  EXPECT(refuses(opt_search, nullptr, 1, Keyword{}, Matches{}));
  EXPECT(refuses(opt_matmul, Product{1, 1, 1, nullptr, 1, nullptr, 1, nullptr, 1}));
  EXPECT(refuses(opt_mode, nullptr, 1, nullptr));
  EXPECT(gpu_histogram_workspace_bytes(9, 9) > 0 && opt_2dhisto_workspace_bytes() > 0);
  EXPECT(opt_charcount_workspace_bytes() > 0 && opt_search_workspace_bytes(9, 1) > 0);
  EXPECT(opt_matmul_workspace_bytes(999, 999, 999) > 0 && opt_mode_workspace_bytes(9) > 0);
}

}  // namespace

int main() {
  histograms();
  texts();
  numbers();
  device_functions();
  std::puts("passed");
}
