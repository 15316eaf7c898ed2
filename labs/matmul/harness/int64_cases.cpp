// The int64 cases of `check` and `bench`. They have variants of their own.
#include "matmul/harness/extra_cases.h"
#include "matmul/harness/opt_variants.h"

namespace cudalabs::matmul {
namespace {

// Values from a range, of which the last may be an outlier.
struct Int64Values {
  ValueRange range = any_int64;
  std::optional<int64_t> last = {};
};

Maker of_int64(Layout layout, Int64Values of_a = {}, Int64Values of_b = {}) {
  const auto fill = [](Int64Values values) {
    return [values](MatrixOf<ProductI64> &matrix, Random &random) {
      matrix.fill(values.range, random);
      if (values.last) matrix.values.back() = *values.last;
    };
  };
  return [inputs = filled<ProductI64>(layout, fill(of_a), fill(of_b))](Random &random) {
    return with_int64_variants(problem_of(rules<ProductI64>(), inputs(random)));
  };
}

Int64Values signed_bits(unsigned bits) {
  return {{INT64_MIN >> (64 - bits), INT64_MAX >> (64 - bits)}};
}

Case timed_square(const char *name, size_t side, Int64Values values, bool on_cpu_too = false) {
  Case timed{
      name, Size::timed, of_int64({side, side, side}, values, values), {"opt", "cublas-int8"}};
  if (on_cpu_too) timed.bench_variants.emplace_back("cpu");
  return timed;
}

}  // namespace

Problem with_int64_variants(Problem problem) {
  Variants table = int64_variants();
  std::ranges::move(opt_methods<ProductI64>(), std::back_inserter(table));
  table.push_back(
      on_gpu("opt-bytes", CUDA_ONLY(always_speculate_i64), CUDA_ONLY(most_residue_bytes)));
  table.push_back(move_floor<ProductI64>());
  problem.variant_for = [table, as_before = problem.variant_for](const Variant &chosen) {
    if (const Variant *namesake = named_or_null(table, chosen.name)) return namesake;
    return chosen.is_floor ? as_before(chosen) : nullptr;
  };
  return problem;
}

std::vector<Case> int64_cases() {
  using enum Size;
  constexpr auto all_digits_least = static_cast<int64_t>(0x7f7f7f7f7f7f7f80);  // Each is -128.
  const Int64Values extreme{{all_digits_least, all_digits_least}};
  const Int64Values top_of_four{small_values, 0x7f7f7f7f}, past_four{small_values, 0x7f7f7f80};
  const Int64Values all_ones{{-1, -1}};
  std::vector<Case> all = {
      {"int64-no-terms", quick, of_int64({3, 5, 0, 1})},
      {"int64-off-tile", quick, of_int64({15, 17, 33, 1, 8})},
      {"int64-all-ones", quick, of_int64({32, 32, 64}, all_ones, all_ones)},
      {"int64-dots", quick, of_int64({2, 3, 300, 1}, signed_bits(15), signed_bits(20))},
      {"int64-row", quick, of_int64({1, 70, 99, 3}, signed_bits(8))},
      {"int64-few-terms", quick, of_int64({9, 130, 7}, {small_values, INT64_MIN}, signed_bits(7))},
      {"int64-boundary", quick, of_int64({20, 9, 129}, top_of_four, past_four)},
      {"int64-many-patches", quick, of_int64({2, 9, 33'000}, {small_values}, {small_values, 300})},
      {"int64-few-digits", full, of_int64({65, 70, 33'000}, signed_bits(15), {small_values})},
      {"int64-one-wide-value", full,
       of_int64({65, 70, 33'000}, {small_values}, {small_values, 1 << 15})},
      // The greatest sums that 18 moduli must tell apart, and then those of 19.
      {"int64-most-for-18-moduli", full, of_int64({3, 5, 10'239}, extreme, extreme)},
      {"int64-19-moduli", full,
       of_int64({3, 5, 30'719}, extreme, {{0x7f7f7f7f7f7f7f7f, 0x7f7f7f7f7f7f7f7f}})},
      {"int64-long-dots", full, of_int64({2, 3, 300'001, 1, 8})},
      {"int64-shared-k", full, of_int64({70, 33, 2100, 1})},
      {"int64-long-k", full, of_int64({5, 8, 140'000}, extreme, extreme)},
      {"int64-long-k-outlier", full,
       of_int64({65, 5, 22'000}, past_four, {small_values, INT64_MAX})},
      {"int64-tall", full, of_int64({past_grid_limit, 3, 1})},
      {"int64-512", full, of_int64({512, 512, 512})},
      {"int64-many-tiles", full, of_int64({2305, 2049, 129, 1})},
      // Enough tiles to fill the GPU, so that only the limit on a share cuts K.
      {"int64-longest-share", timed, of_int64({1536, 1536, 30'720}, extreme, extreme)},
      {"int64-sums-would-wrap", timed, of_int64({1536, 1536, 33'000}, extreme, extreme)},
      timed_square("1024-int64", 1024, {}, /*on_cpu_too=*/true),
      timed_square("4096-int64-small", 4096, {small_values}),
      timed_square("4096-int64", 4096, {}),
  };
  for (unsigned digits = 1; digits <= 8; ++digits) {  // The top level takes each value.
    all.push_back({concat("int64-digits-", digits), full,
                   of_int64({9, 17, 33}, signed_bits(8 * digits - 1), signed_bits(7))});
  }
  return all;
}

Problem random_int64_problem(Random &random) {
  const auto side = [&] { return size_t{1} + random.below(random.below(3) == 0 ? 5 : 300); };
  const auto values = [&] {
    const Int64Values wide = signed_bits(1 + random.below(64));
    return random.below(4) == 0 ? Int64Values{small_values, wide.range.high} : wide;
  };
  const Layout layout{side(), side(), side(), random.below(4), 8 * random.below(2)};
  const Int64Values of_a = values();
  return of_int64(layout, of_a, values())(random);
}

}  // namespace cudalabs::matmul
