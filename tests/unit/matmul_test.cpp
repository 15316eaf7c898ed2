#include "common/harness/trial.h"
#include "matmul/harness/lab.h"
#include "matmul/library/cpu/cpu_matmul.h"
#include "matmul/library/hopper/residues.h"
#include "matmul/opt_matmul.h"
#include "matmul/tool/int64.h"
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

TEST(CheckBySampling, FindsTheTopBitOfAnInt64) {
  Random random(1);
  MatrixOf<ProductI64> a(20, 30), b(30, 40), c(20, 40);
  a.fill({INT64_MIN, INT64_MAX}, random);
  b.fill({INT64_MIN, INT64_MAX}, random);
  const ProductI64 product = product_of(a, b, c.values.data());
  cpu_matmul(product);
  EXPECT_EQ(check_by_sampling(product), std::nullopt);
  c.at(11, 7) ^= INT64_MIN;
  EXPECT_TRUE(check_by_sampling(product).value_or("").starts_with("C[11][7] is"));
}

// The simulator cannot run the kernels that use these, so their arithmetic is tested by itself.
TEST(Residues, GiveBackTheGreatestSums) {
  Random random(3);
  for (const int64_t terms : {size_t{1}, Moduli::most_terms_for_18, size_t{32'768}}) {
    const Moduli &moduli = moduli_for(terms);
    for (int i = 0; i < 300; ++i) {
      const int64_t ends[] = {INT64_MIN, INT64_MAX, static_cast<int64_t>(random.next())};
      const int64_t a = ends[i % 3], b = ends[i / 3 % 3];
      const auto residue = [&](unsigned number) {
        if (number >= moduli.count) return int8_t{77};
        const Modulus &modulus = moduli.of[number];
        const auto scale = static_cast<int8_t>(modulus.worth_in_a);
        const int64_t p = modulus.value;
        return static_cast<int8_t>(modulus.reduce(a % p * scale % p * (b % p) % p * terms));
      };
      ASSERT_EQ(moduli.combine(residue), static_cast<uint64_t>(a) * b * terms) << a << " by " << b;
    }
  }
}

using GpuMatmul = GpuTest;

TEST_F(GpuMatmul, KeepsItsWorkspaceWithinBounds) {
  Random random(2);
  for (int i = 0; i < 10'000; ++i) {
    const size_t m = random.size(26), n = random.size(26), k = random.size(26);
    ASSERT_LE(opt_matmul_workspace_bytes(m, n, k), 8 * (m * k + k * n + m * n) + (32 << 20));
    ASSERT_LE(opt_matmul_i64_workspace_bytes(m, n, k), 16 * (m * k + k * n + m * n) + (32 << 20));
  }
}

TEST_F(GpuMatmul, KeepsTheDigitSumsOfInt64FromWrapping) {
  if (sim::is_running()) GTEST_SKIP() << "too large to simulate";
  const Lab whole = lab();
  for (const char *name : {"int64-longest-share", "int64-sums-would-wrap"}) {
    const Problem problem = find_named(whole.cases, name, "case").make_from(0);
    for (const char *variant : {"opt", "opt-mma"}) {
      Trial trial(*problem.variant_for(find_named(whole.variants, variant, "variant")), problem);
      trial.call();
      EXPECT_EQ(trial.find_fault(), std::nullopt) << variant << " on " << name;
    }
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
