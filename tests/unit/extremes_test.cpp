// What a histogram needs for an automatic range: the extremes of its samples, and its edges.
#include "histogram/library/extremes/extremes.h"

#include <random>

#include "common/harness/typed_numbers.h"
#include "histogram/library/binning/even_edges.h"
#include "support.h"

namespace cudalabs::histogram {
namespace {

using FindExtremes = std::function<void(Numbers, size_t size, void *extremes)>;

// Every type, at several alignments and lengths.
void expect_extremes(const FindExtremes &find) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed)
  for (int code = 0; code <= static_cast<int>(NumberType::bf16); ++code) {
    for (const size_t size : {1, 3, 17, 1000}) {
      with_numbers(NumberType{code}, [&]<class T>(const T *) {
        std::vector<T> values(size);
        for (T &value : values) value = narrowed<T>(std::normal_distribution(9.0, 50.0)(random));
        const auto [least, greatest] =
            std::ranges::minmax(values, {}, [](T it) -> double { return it; });
        T found[2];
        find(numbers_at(values.data()), size, found);
        EXPECT_EQ(found[0], least) << "type " << code << ", size " << size;
        EXPECT_EQ(found[1], greatest) << "type " << code << ", size " << size;
      });
    }
  }
  std::vector<int64_t> mostly_small(5000, 7);
  for (const int64_t stray :
       {int64_t{3}, int64_t{-1}, int64_t{UINT32_MAX}, (int64_t{1} << 32) + 1}) {
    mostly_small[4321] = stray;
    int64_t found[2];
    find(numbers_at(mostly_small.data()), mostly_small.size(), found);
    EXPECT_EQ(found[0], std::min<int64_t>(stray, 7));
    EXPECT_EQ(found[1], std::max<int64_t>(stray, 7));
  }
  // Having seen one end of the type is no reason to stop.
  std::vector<uint8_t> bytes(1 << 20, 0);
  bytes[900'000] = UINT8_MAX;
  uint8_t ends[2];
  find(numbers_at(bytes.data()), bytes.size(), ends);
  EXPECT_EQ(ends[0], 0);
  EXPECT_EQ(ends[1], UINT8_MAX);
  const float with_nan[] = {-INFINITY, NAN, INFINITY};
  float found[2];
  find(numbers_at(with_nan), 3, found);
  EXPECT_TRUE(std::isnan(found[0]) || std::isnan(found[1]));
}

TEST(ExtremesWithoutGpu, OfEveryType) {
  expect_extremes([](const Numbers &numbers, size_t size, void *extremes) {
    cpu_extremes(View(numbers, {1, {size}}), extremes);
  });
}

using Extremes = GpuTest;

TEST_F(Extremes, OfEveryType) {
  expect_extremes([](Numbers numbers, size_t size, void *extremes) {
    const size_t bytes = size * number_bytes(numbers.type),
                 skip = size % 5 * number_bytes(numbers.type);
    const DeviceArray copy{skip + bytes}, workspace{gpu_extremes_workspace_bytes};
    CHECK_CUDA(cudaMemcpy(copy.data() + skip, numbers.data, bytes, cudaMemcpyDefault));
    CHECK_CUDA(gpu_extremes(View({numbers.type, copy.data() + skip}, {1, {size}}), extremes,
                            workspace.data(), nullptr));
  });
}

TEST_F(Extremes, SkipTheGapsOfAView) {
  const DeviceArray values{6 * sizeof(int16_t)}, workspace{gpu_extremes_workspace_bytes};
  upload<int16_t>(values, 0, {4, -99, -2, 99, 7, 99});
  int16_t found[2];
  const View backwards({NumberType::i16, values.data<int16_t>() + 4, Strides{-2}}, {1, {3}});
  CHECK_CUDA(gpu_extremes(backwards, found, workspace.data(), nullptr));
  EXPECT_EQ(std::pair(+found[0], +found[1]), std::pair(-2, 7));
}

TEST_F(Extremes, AreNotNeededWithEnoughBins) {
  const DeviceArray ids{50'000 * sizeof(uint32_t)}, counts{100 * sizeof(uint64_t)};
  const Arrays arrays{50'000, {numbers_at(ids.data<int32_t>()), Spacing::ids, {100}}};
  const DeviceArray workspace{gpu_bincount_workspace_bytes(arrays)};
  const auto survey_with = [&](int32_t usual, int32_t rare) {
    upload(ids, 0, std::vector(arrays.size, usual));
    upload<int32_t>(ids, 777, {rare});
    IdSurvey survey{};
    CHECK_CUDA(
        gpu_try_bincount(arrays, counts.data<uint64_t>(), survey, workspace.data(), nullptr));
    return survey;
  };
  EXPECT_EQ(survey_with(3, 99).bins_in_use, 100);
  EXPECT_EQ(download<uint64_t>(counts)[3], 49'999);
  EXPECT_EQ(survey_with(3, 100).bins_in_use, 0);
  EXPECT_EQ(survey_with(3, -1).bins_in_use, 0);
  EXPECT_EQ(survey_with(500, 3).greatest_in_sample, 500);
}

TEST_F(Extremes, BecomeEdges) {
  const DeviceArray edges{4 * sizeof(float)};
  const Dimension thirds{
      {NumberType::f32}, Spacing::even, {3, 0, 1}, numbers_at(edges.data<float>())};
  CHECK_CUDA(EvenEdges(thirds, false).write_on_gpu(nullptr));
  EXPECT_EQ(download<float>(edges), (std::vector<float>{0, 1.0 / 3, 2.0 / 3, 1}));
}

}  // namespace
}  // namespace cudalabs::histogram
