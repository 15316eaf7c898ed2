// The cases, and what is timed beside them. Each named case is a way that products go wrong.
#include "matmul/harness/lab.h"

namespace cudalabs::matmul {
namespace {

using Fill = std::function<void(Matrix &, Random &)>;

constexpr ValueRange signed_bytes{INT8_MIN, INT8_MAX}, unsigned_bytes{0, UINT8_MAX};

Fill within(ValueRange range) {
  return [range](Matrix &matrix, Random &random) { matrix.fill(range, random); };
}

Inputs drawn(Layout layout, ValueRange range = any_value) {
  return filled(layout, within(range), within(range));
}

Inputs square(size_t side, ValueRange range) { return drawn({side, side, side}, range); }

// Small values, and one that needs more digits in the last place that anyone would look.
Fill with_outlier(int32_t outlier) {
  return [outlier](Matrix &matrix, Random &random) {
    matrix.fill(small_values, random);
    matrix.values.back() = outlier;
  };
}

// Gigabytes of padding would take long to fill.
void without_padding(Matrix &matrix, Random &random) {
  for (size_t i = 0; i < matrix.rows * matrix.columns; ++i)
    matrix.at(i / matrix.columns, i % matrix.columns) = static_cast<int32_t>(random.next());
}

Exercise::NamedCase digit_boundary(int32_t value) {
  return {concat("boundary", value < 0 ? "-minus-" : "-", std::abs(int64_t{value})),
          filled({129, 65, 129}, with_outlier(value), with_outlier(value))};
}

Inputs random_case(Random &random) {
  const auto side = [&] {
    const uint32_t most = std::array{5, 40, 300, 300, 300}[random.below(5)];
    return size_t{1} + random.below(most);
  };
  const bool has_bytes = random.below(8) == 0;
  const auto fill = [&] {
    if (has_bytes) return within(random.below(2) == 0 ? signed_bytes : unsigned_bytes);
    const int32_t high = INT32_MAX >> random.below(31);
    return random.below(4) == 0 ? with_outlier(high) : within({-high - 1, high});
  };
  const Layout layout{side(), side(), side(), random.below(4), 4 * random.below(4)};
  const Fill fill_a = fill();
  return filled(layout, fill_a, fill());
}

Exercise this_exercise() {
  using enum Size;
  const std::vector<Exercise::NamedCase> cases = {
      {"no-rows", drawn({0, 3, 3})},
      {"no-terms", drawn({3, 5, 0, 1})},
      {"through-floats", drawn({1, 1, 1}, {4097, 4097})},
      {"off-tile", drawn({15, 17, 33})},
      {"off-tile-513", drawn({513, 33, 257})},
      {"one-row", drawn({1, 513, 17})},
      {"one-column", drawn({513, 1, 15})},
      {"long-dots", drawn({2, 3, 9'001, 1, 4})},
      {"narrow", drawn({1001, 3, 3})},
      {"long-row", drawn({1, 200, 999, 3})},
      {"few-terms", drawn({23, 300, 7, 1, 8})},
      {"thin-and-aligned", drawn({100, 36, 44, 4})},
      {"leading-dimensions", drawn({130, 259, 131, 3, 4})},
      digit_boundary(127),
      digit_boundary(128),
      digit_boundary(-128),
      digit_boundary(-129),
      digit_boundary(32639),
      digit_boundary(32640),
      digit_boundary(INT32_MAX),
      digit_boundary(INT32_MIN),
      {"unequal-digits", filled({140, 300, 200}, within({-9, 9}), within({-40000, 40000}))},
      {"shared-k", drawn({70, 33, 2100, 1})},
      {"signed-bytes", drawn({500, 300, 3001, 1, 4}, signed_bytes), full},
      {"unsigned-bytes", drawn({1000, 33, 700}, unsigned_bytes), full},
      {"mixed-bytes", filled({33, 2000, 515}, within(unsigned_bytes), within(signed_bytes)), full},
      {"almost-bytes", filled({200, 260, 4000}, within(signed_bytes), with_outlier(128)), full},
      {"long-k-outlier", filled({65, 5, 22'000}, with_outlier(1 << 20), with_outlier(-300)), full},
      {"long-k-wraps", drawn({3, 2, 140'000}, {-128, -128}), full},
      {"tall", drawn({past_grid_limit, 1, 1}), grid},
      {"wide", drawn({1, past_grid_limit, 1}), grid},
      {"many-elements", drawn({4113, 4101, 1}), grid},
      {"taller", drawn({4 * past_grid_limit, 1, 1}), full},
      {"many-tiles", drawn({2305, 2049, 129}), full},
      {"512-small", square(512, small_values), full},
      {"512-full", square(512, any_value), full},
      {"1024-full", square(1024, any_value), timed},
      {"4096-small", square(4096, small_values), timed},
      {"4096-full", square(4096, any_value), timed},
      {"4097-full", square(4097, any_value), timed},
      {"a-and-c-past-31-bits", filled({2050, 3, 3, 1 << 20}, &without_padding, &without_padding),
       huge},
      {"b-past-32-bits", filled({3, 3, 4100, 1 << 20}, &without_padding, &without_padding), huge},
  };
  return {.cases = cases,
          .random_case = random_case,
          .counted = square(256, any_value),
          .timed = square(2048, any_value)};
}

cudaError_t run_floor(const Call &call) {
  const Product p = product_of(call);
  return cublas_int8(static_cast<const int8_t *>(call.inputs[2]),
                     static_cast<const int8_t *>(call.inputs[3]), p.c, floor_side(p.m),
                     floor_side(p.n), floor_side(p.k), call.stream);
}

}  // namespace

Lab handout_lab() {
  Variant floor{
      .name = floor_name, .run = run_floor, .is_floor = true, .beyond_simulator = "cuBLAS"};
#ifndef HAVE_CUBLAS
  floor.is_built = false;
#endif
  const Lab lab{.name = "matmul",
                .summary = "Multiplies two matrices of int32, exactly modulo 2^32.",
                .throughput_unit = "Gop/s",
                .options = {{"size",
                             "N|MxNxK",
                             {Command::classic},
                             "A is M by K, and B is K by N (default: 512)"}},
                .variants = {on_gpu(), floor},
                .past_random_sizes = "512-full",
                .largest_simulated_case = 1 << 22};
  return lab_of(this_exercise(), rules(), lab);
}

}  // namespace cudalabs::matmul
