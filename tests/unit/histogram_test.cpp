#include <sys/mman.h>

#include <algorithm>

#include "common/include/cudalabs/general_histogram.h"
#include "histogram/harness/lab.h"
#include "histogram/library/cpu_2dhisto.h"
#include "opt_2dhisto.h"
#include "support.h"

namespace cudalabs::histogram {
namespace {

using Ids = std::vector<uint32_t>;
using Bins = std::array<uint8_t, bin_count>;

TEST(Alloc2d, PadsToTheNextMultipleOf128) {
  for (const auto &[width, pitch] : {std::pair{3984, 4096}, {4096, 4224}, {0, 128}, {127, 128}}) {
    auto **rows = reinterpret_cast<uint32_t **>(alloc_2d(3, width, sizeof(uint32_t)));
    EXPECT_EQ(rows[2] - rows[0], 2 * pitch);
    EXPECT_EQ(std::count(rows[0], rows[2] + pitch, 0), 3 * pitch);
    free_2d(reinterpret_cast<void **>(rows));
  }
}

TEST(Alloc2d, RefusesSizesThatOverflow) {
  EXPECT_EQ(alloc_2d(1, SIZE_MAX, 4), nullptr);
  EXPECT_EQ(alloc_2d(1, SIZE_MAX / 2, 4), nullptr);
}

TEST(ClassicInput, BeginsAsTheOriginalDoes) {
  const Grid grid = classic_input(2, INPUT_WIDTH, 0);
  EXPECT_EQ(Ids(grid.rows()[0], grid.rows()[0] + 11),
            (Ids{512, 511, 511, 512, 512, 512, 512, 512, 512, 511, 513}));
  EXPECT_EQ(Ids(grid.rows()[1], grid.rows()[1] + 8), (Ids{511, 511, 511, 511, 510, 511, 513, 510}));
}

TEST(ClassicInput, TakesTheLow32BitsOfTheSeedAsSrand48Does) {
  const Grid negative = classic_input(3, 100, -1), positive = classic_input(3, 100, UINT32_MAX);
  EXPECT_TRUE(std::equal(negative.data(), negative.data() + negative.size(), positive.data()));
}

// More than 2^32 zeros, and then three IDs that only a 64-bit index reaches.
constexpr size_t huge_size = (size_t{1} << 32) + 1000;

Bins huge_bins() {
  Bins bins{255};
  bins[7] = 2;
  bins[1023] = 1;
  return bins;
}

TEST(CpuHistogram, ReachesBeyond32Bits) {
  void *zeros = mmap(nullptr, huge_size * 4, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (zeros == MAP_FAILED) GTEST_SKIP() << "no room for 16 GiB of addresses";
  auto *ids = static_cast<uint32_t *>(zeros);
  std::ranges::copy(Ids{7, 1023, 7}, ids + huge_size - 3);
  Bins bins;
  cpu_2dhisto(ids, 2, 1000, huge_size - 1000, bins.data());
  EXPECT_EQ(bins, huge_bins());
  munmap(zeros, huge_size * 4);
}

class GpuHistogram : public GpuTest {
 protected:
  static DeviceArray prepared_workspace() {
    DeviceArray workspace{opt_2dhisto_workspace_bytes()};
    EXPECT_EQ(opt_2dhisto_prepare(workspace.data(), workspace.size(), nullptr), cudaSuccess);
    return workspace;
  }
};

TEST_F(GpuHistogram, ReachesBeyond32Bits) {
  ALLOCATE_OR_SKIP(ids, huge_size * 4);
  fill(ids, 0);
  upload(ids, huge_size - 3, Ids{7, 1023, 7});
  const DeviceArray workspace = prepared_workspace();
  const DeviceArray bins{bin_count};
  const size_t eighth = huge_size / 8;
  const size_t shapes[][3] = {{1, huge_size, huge_size}, {8, eighth - 7, eighth + 1}};
  for (const auto &[height, width, pitch] : shapes) {
    fill(bins, 0xa5);
    ASSERT_EQ(opt_2dhisto(ids.data<uint32_t>(), height, width, pitch, bins.data<uint8_t>(),
                          workspace.data(), workspace.size(), nullptr),
              cudaSuccess);
    EXPECT_TRUE(std::ranges::equal(download<uint8_t>(bins), huge_bins())) << height << " rows";
  }
}

TEST_F(GpuHistogram, GeneralCountsBeyond32Bits) {
  ALLOCATE_OR_SKIP(ids, huge_size);
  fill(ids, 9);
  for (const uint32_t bins : {10, 1 << 17}) {  // A shared table, and the partition.
    const DeviceArray counts{bins * sizeof(uint64_t)};
    const DeviceArray workspace{gpu_histogram_workspace_bytes(bins, huge_size)};
    ASSERT_EQ(gpu_histogram_prepare(workspace.data(), workspace.size(), nullptr), cudaSuccess);
    ASSERT_EQ(gpu_histogram({SampleType::u8, ids.data(), nullptr, huge_size}, {{bins}},
                            {counts.data<uint64_t>()}, workspace.data(), workspace.size(), nullptr),
              cudaSuccess);
    std::vector<uint64_t> expected(bins);
    expected[9] = huge_size;
    EXPECT_EQ(download<uint64_t>(counts), expected);
  }
}

TEST_F(GpuHistogram, OneWorkspaceServesAnyBinsThatFit) {
  Ids ids(300'000);
  Random random(0);
  const DeviceArray input{ids.size() * sizeof(uint32_t)};
  const DeviceArray workspace{gpu_histogram_workspace_bytes(1 << 21, ids.size())};
  fill(workspace, poison);
  ASSERT_EQ(gpu_histogram_prepare(workspace.data(), workspace.size(), nullptr), cudaSuccess);
  for (const uint32_t bins : {150'000, 1 << 20, 90'000, 10, 200'000, 1 << 21, 40'000, 160'000}) {
    std::vector<uint64_t> expected(bins + 2);
    for (uint32_t &id : ids) ++expected[std::min(id = random.below(bins + 9), bins)];
    upload(input, 0, ids);
    const DeviceArray output{expected.size() * sizeof(uint64_t)};
    const Counts counts{output.data<uint64_t>(), nullptr,
                        reinterpret_cast<Rejected *>(output.data<uint64_t>() + bins)};
    ASSERT_EQ(gpu_histogram({.values = input.data(), .width = ids.size()}, {{bins}}, counts,
                            workspace.data(), workspace.size(), nullptr),
              cudaSuccess);
    EXPECT_TRUE(download<uint64_t>(output) == expected) << bins << " bins";
  }
}

TEST_F(GpuHistogram, RefusesBadArguments) {
  const DeviceArray workspace = prepared_workspace();
  EXPECT_LT(workspace.size(), 1U << 20);
  const DeviceArray memory{4096};
  const auto call = [&](const uint32_t *ids, size_t pitch, uint8_t *bins, size_t workspace_bytes) {
    return opt_2dhisto(ids, 2, 4, pitch, bins, workspace.data(), workspace_bytes, nullptr);
  };
  auto *ids = memory.data<uint32_t>();
  auto *bins = memory.data<uint8_t>();
  EXPECT_EQ(call(nullptr, 4, bins, workspace.size()), cudaErrorInvalidValue);
  EXPECT_EQ(call(ids, 3, bins, workspace.size()), cudaErrorInvalidValue);
  EXPECT_EQ(call(ids, 4, nullptr, workspace.size()), cudaErrorInvalidValue);
  EXPECT_EQ(call(ids, 4, bins, workspace.size() - 1), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace cudalabs::histogram
