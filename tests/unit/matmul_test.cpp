#include "matmul/library/cpu_matmul.h"
#include "matmul/opt_matmul.h"
#include "matmul/tool/matrix.h"
#include "matmul/tool/verify.h"
#include "support.h"

namespace cudalabs::matmul {
namespace {

TEST(CheckBySampling, FindsOneWrongBit) {
  Random random(1);
  Matrix a(90, 70), b(70, 80), c(90, 80);
  a.fill(any_value, random);
  b.fill(any_value, random);
  const Product product{90, 80, 70, a.values.data(), 70, b.values.data(), 80, c.values.data(), 80};
  cpu_matmul(product);
  EXPECT_EQ(check_by_sampling(product), std::nullopt);
  for (const int32_t bit : {1, INT32_MIN}) {
    c.at(61, 7) ^= bit;
    EXPECT_TRUE(check_by_sampling(product).value_or("").starts_with("C[61][7] is"));
    c.at(61, 7) ^= bit;
  }
}

using GpuMatmul = GpuTest;

TEST_F(GpuMatmul, KeepsItsWorkspaceWithinBounds) {
  Random random(2);
  for (int i = 0; i < 10'000; ++i) {
    const size_t m = random.size(26), n = random.size(26), k = random.size(26);
    ASSERT_LE(opt_matmul_workspace_bytes(m, n, k), 8 * (m * k + k * n + m * n) + (32 << 20));
  }
}

TEST_F(GpuMatmul, RefusesBadArguments) {
  const DeviceArray memory{size_t{512} * 512 * 4};
  auto *data = memory.data<int32_t>();
  const auto call = [&](const Product &product) { return opt_matmul(product, data, 16, nullptr); };
  EXPECT_EQ(call({2, 2, 2, nullptr, 2, data, 2, data, 2}), cudaErrorInvalidValue);
  EXPECT_EQ(call({2, 2, 2, data, 2, data, 2, data, 1}), cudaErrorInvalidValue);
  EXPECT_EQ(call({512, 512, 512, data, 512, data, 512, data, 512}), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace cudalabs::matmul
