// RealAxis trusts its guess outside a margin. Here the edges themselves check that margin.
#include "histogram/library/binning/real_axis.h"
#include "common/random.h"
#include "support.h"

namespace cudalabs::histogram {
namespace {

// Of any size and anywhere, down to bins that can barely be told apart.
template <class Real>
Axis random_axis(Random &random) {
  const auto exponent = static_cast<int>(random.between(-135, 125)) * (sizeof(Real) == 8 ? 7 : 1);
  const double size = std::ldexp(1 + random.below(1000) / 999.0, random.below(2) * exponent);
  const double low = size * std::ldexp(random.between(-999, 999) / 999.0, random.size(5));
  if (sizeof(Real) == 8 || random.below(2) == 0) return {1 + random.size(24), low, low + size};
  return {1 + random.size(24), nearest_float(low), nearest_float(low + size), true};
}

template <class Real>
void try_axes(bool round_to_float) {
  Random random(0);
  int tried = 0;
  while (tried < 2000) {
    const Axis axis = random_axis<Real>(random);
    const Real sample = 0;
    uint64_t count = 0;
    const Samples samples{sizeof(Real) == 4 ? SampleType::f32 : SampleType::f64, &sample,
                          round_to_float ? nullptr : &sample, 1};
    if (find_flaw(samples, {axis}, {&count}) != nullptr) continue;
    ++tried;
    const EvenBins exact(axis, round_to_float);
    const RealAxis<Real> plain(axis, round_to_float);
    RealAxis<Real> with_table = plain;
    std::vector<Real> table(axis.bins < 300 ? plain.table_size() : 0);
    if (!table.empty()) with_table.make_table(table.data(), 0, 1);

    for (int i = 0; i < 40; ++i) {
      auto value =
          static_cast<Real>(exact.edge(i < 8 ? i % 2 * axis.bins : random.below(axis.bins)));
      const Real direction = random.below(2) == 0 ? INFINITY : -INFINITY;
      for (uint32_t steps = random.size(5); steps > 0; --steps)
        value = std::nextafter(value, direction);
      const uint32_t bin = exact.contains(value) ? exact.bin(value) : axis.bins;
      ASSERT_EQ(plain.bin(value), bin) << axis.bins << " from " << axis.low << " to " << axis.high;
      ASSERT_EQ(with_table.bin(value), bin);
      ASSERT_TRUE(table.empty() || with_table.look_up(value) == bin);
      ASSERT_TRUE(plain.guess(value) == unsure || plain.guess(value) == bin);
    }
    ASSERT_EQ(plain.bin(NAN), axis.bins + 1);
    ASSERT_EQ(with_table.bin(INFINITY), axis.bins);
    ASSERT_EQ(with_table.bin(-INFINITY), axis.bins);
  }
}

TEST(RealAxis, AgreesWithTheEdgesBesideThem) {
  try_axes<float>(true);
  try_axes<float>(false);
  try_axes<double>(false);
}

}  // namespace
}  // namespace cudalabs::histogram
