// What the harness's cases leave out of the array histogram: known answers, and the limits.
#include "common/include/cudalabs/array_histogram.h"

#include <cmath>

#include "common/numbers/number_types.h"
#include "support.h"

namespace cudalabs::histogram {
namespace {

Dimension between(Numbers samples, const auto &edges) {
  return {
      samples, Spacing::edges, {static_cast<uint32_t>(std::size(edges) - 1)}, numbers_at(edges)};
}

TEST(ArrayHistogramWithoutGpu, WeighsAndDivides) {
  const float samples[] = {0.5, 1, 5, 100, 101, NAN};
  const int8_t weights[] = {2, -1, 3, 4, 9, 9};
  const int32_t edges[] = {0, 1, 10, 100};
  std::vector<int64_t> sums(3);
  std::vector<double> density(3);
  Rejected rejected{};
  const Arrays arrays{6, between(numbers_at(samples), edges), {}, numbers_at(weights)};
  const Totals totals{
      .integer_sums = sums.data(), .rejected = &rejected, .density = density.data()};
  ASSERT_TRUE(host_array_histogram(arrays, totals).ok());
  EXPECT_EQ(sums, (std::vector<int64_t>{2, 2, 4}));
  EXPECT_EQ(density, (std::vector{2.0 / 8, 2.0 / 9 / 8, 4.0 / 90 / 8}));
  EXPECT_EQ(rejected.out_of_range, 1);
  EXPECT_EQ(rejected.not_a_number, 1);
}

TEST(ArrayHistogramWithoutGpu, NamesABadArgument) {
  const double reals[] = {0, 2, 2};
  uint64_t counts[2];
  int64_t sums[2];
  const auto message = [](const Arrays &arrays, const Totals &totals) {
    return host_array_histogram(arrays, totals).message;
  };
  const Numbers numbers = numbers_at(reals);
  const Dimension even{numbers, Spacing::even, {2}};
  EXPECT_EQ(message({3, between(numbers, reals)}, {counts}),
            "the edges must rise, but the one at index 2 does not");
  EXPECT_EQ(message({3, {numbers}}, {counts}), "real samples need a range or edges");
  EXPECT_EQ(message({3, even}, {counts, sums}), "set exactly one kind of counts or sums");
  EXPECT_EQ(message({3, even, {}, numbers}, {counts}), "weights need sums, and sums need weights");
  EXPECT_EQ(message({3, even, {}, numbers}, {nullptr, sums}), "real weights need real sums");
}

TEST(ArrayHistogramWithoutGpu, LogarithmicEdgesKeepTheirEnds) {
  EXPECT_EQ(logarithmic_edges(3, 0.1, 100), (std::vector<double>{0.1, 1, 10, 100}));
  EXPECT_EQ(logarithmic_edges(1, 3, 7), (std::vector<double>{3, 7}));
}

using ArrayHistogram = GpuTest;

TEST_F(ArrayHistogram, CountsPastTwoToThe32) {
  if (sim::is_running()) GTEST_SKIP() << "too large to simulate";
  constexpr size_t size = (size_t{1} << 32) + 5;
  ALLOCATE_OR_SKIP(samples, size);
  fill(samples, 7);
  upload<uint8_t>(samples, size - 1, {200});
  const Arrays arrays{size, {numbers_at(samples.data<uint8_t>()), Spacing::even, {2, 0, 256}}};
  const DeviceArray counts{2 * sizeof(uint64_t)};
  const DeviceArray workspace{gpu_array_histogram_workspace_bytes(arrays)};
  ASSERT_EQ(gpu_array_histogram(arrays, {counts.data<uint64_t>()}, workspace.data(),
                                workspace.size(), nullptr),
            cudaSuccess);
  EXPECT_EQ(download<uint64_t>(counts), (std::vector<uint64_t>{size - 1, 1}));
}

}  // namespace
}  // namespace cudalabs::histogram
