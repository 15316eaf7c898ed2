// The array histogram's cases for `check`: each type, spacing, layout and kind of total, through
// each way of counting.
#include "histogram/harness/array_problem.h"
#include "histogram/library/binning/even_bins.h"

namespace cudalabs::histogram {
namespace {

using Specs = std::vector<std::pair<const char *, ArraySpec>>;

// Scattered, in equal ratios, crowded near a number that needs 64 bits, or crowded on both sides of
// zero. Some reach infinity.
std::vector<long double> random_edges(uint32_t bins, Random &random) {
  const uint32_t kind = random.below(4);
  const long double centre = std::array{-0x1p63L, 0x1p53L, 0x1p63L, 0x1p64L}[random.below(4)];
  std::vector<long double> edges(bins + 1);
  for (long double &edge : edges) {
    const long double place = random.between(-1'000'000, 1'000'000) / 1e6L;
    edge = std::array{200 * place, std::exp(20 * place), centre + 3000 * place,
                      std::sinh(9 * place)}[kind];
  }
  if (random.below(4) == 0) edges.front() = -INFINITY;
  if (random.below(4) == 0) edges.back() = INFINITY;
  return edges;
}

DimensionSpec random_dimension(Random &random, unsigned max_bits) {
  const uint32_t bins = 1 + random.size(max_bits), kind = random.below(4);
  if (kind == 0) return ids_of(random_type(random, NumberType::i64), bins);
  const NumberType type = random_type(random);
  if (kind > 1) {
    const NumberType edge_type = random_type(random);
    return with_edges(type, edge_type, random_edges(bins, random));
  }
  const double low = random.between(-300, 100) / 4.0, high = low + 20 + random.below(1000) / 2.0;
  return {type, Spacing::even, {bins, low, high, random.below(4) == 0}};
}

// Before `full_from` samples, the last bin is missing.
DrawNumber late_last_bin(uint32_t bins, size_t full_from) {
  return [=](Random &random, size_t place) {
    return random.below(place < full_from ? bins - 1 : bins);
  };
}

// Too seldom for the cache of popular slots, and on a small GPU often enough to fill a counter.
double one_in_four(Random &random, size_t /*place*/) {
  return random.below(4) == 0 ? 9 : random.below(1 << 16);
}

// Three slots at a time are popular, and they change every so often.
double drifting(Random &random, size_t place) {
  return random.below(50) == 0 ? random.below(1 << 16) : place / 3'000 * 64 + random.below(3);
}

DrawNumber constant(double value) {
  return [value](Random &, size_t) { return value; };
}

ArraySpec padded(size_t height, size_t width, size_t padding, ArraySpec spec) {
  spec.shape = {2, {height, width}};
  spec.strides = {{static_cast<ptrdiff_t>(width + padding), 1}};
  return spec;
}

Specs quick_short_specs() {
  using enum NumberType;
  using enum Spacing;
  const DimensionSpec top_byte = ids_of(u8, 256, constant(255));
  return {
      {"no-samples", {flat(0), ids_of(u32, 5)}},
      {"one-bin", {flat(70'001), ids_of(u8, 1)}},
      {"spilling-counters", {flat(200'000), top_byte, top_byte}},
      {"packed-ids",
       padded(41, 999, 6, {.columns = ids_of(u32, 300), .rows = ids_of(u32, 700), .row_shift = 9})},
      {"float-edges", {flat(50'000), {f32, even, {1000, 0.1, 0.7}}}},
      {"many-float-edges", {flat(40'000), {f32, even, {30'000, -3, 5}}}},
      {"barely-distinct-edges", {flat(20'000), {f32, even, {5000, 1000, 1001}}}},
      {"double-pairs",
       {.shape = flat(40'000),
        .columns = {f64, even, {300, -1, 2}},
        .rows = {{f64, even, {700, 0.1, 0.8}}},
        .misalignments = {1, 0}}},
      {"few-samples", padded(7, 333, 2, {{}, ids_of(u32, 200'000)})},
      {"partitioned", padded(800, 999, 6, {{}, ids_of(u32, 200'000)})},
      {"accumulating", {.shape = flat(90'001), .columns = ids_of(u16, 60'000), .accumulate = true}},
      {"stops-early",
       {.shape = flat(4'200'000),
        .columns = ids_of(u32, 3, uniform(3)),
        .all_valid = true,
        .saturating = true}},
      {"drifting-values", {flat(700'000), ids_of(u32, 1 << 16, drifting)}},
      {"spilling-slowly", {flat(700'000), ids_of(u16, 1 << 16, one_in_four)}},
  };
}

Specs full_short_specs() {
  using enum NumberType;
  const DimensionSpec late = ids_of(u32, 100, late_last_bin(100, 17'990'000));
  return {
      {"one-popular-bin",
       {.shape = flat(3'000'000),
        .columns = ids_of(u32, 1 << 18, constant(70'000)),
        .all_valid = true}},
      {"most-bins",
       {.shape = flat(1'000'000), .columns = ids_of(u32, max_bins), .saturating = true}},
      {"full-late",
       padded(6'000, 3'000, 1, {.columns = late, .all_valid = true, .saturating = true})},
  };
}

Specs specs_of_types() {
  using enum NumberType;
  using enum Spacing;
  constexpr long double top = 0x1p63L;
  const auto in_runs = [](Random &, size_t place) { return place / 700; };
  const Shape few = flat(3001);
  return {
      {"no-arrays",
       {.shape = flat(0), .columns = {f16, even, {3}}, .weights = f32, .density = true}},
      {"real-weights", {flat(9001), {f32, even, {1000, 0.1, 0.7}}, {}, f32}},
      {"wrapping-weights",
       {.shape = flat(9001), .columns = ids_of(i64, 7), .weights = i64, .accumulate = true}},
      {"weighted-runs", {flat(9000), ids_of(i16, 10, in_runs), {}, u8}},
      {"many-weighted-bins", {flat(9001), ids_of(i32, 40'000), {}, f64}},
      {"signed-ids", {few, ids_of(i8, 200)}},
      {"long-ids", {.shape = few, .columns = ids_of(i64, 21), .misalignments = {1}}},
      {"ranged-integers", {few, {i64, even, {100, 0x1p60, 0x1p60 + 0x1p16}}}},
      {"halves", {.shape = few, .columns = {f16, even, {300, -2.2, 7.7}}, .density = true}},
      {"given-edges", {few, with_edges(f32, f64, {-INFINITY, -1, 0, 0.1, 0.7, 1e40, INFINITY})}},
      {"logarithmic-edges", {few, with_edges(f64, f64, logarithmic(300, 1e-9, 1e9))}},
      {"many-edges", {few, with_edges(u32, f32, logarithmic(15'000, 1e3, 1e9))}},
      {"integer-edges",
       {.shape = few,
        .columns = with_edges(i64, u64, {0, 5, top - 3, top - 2, top - 1, top, top + 9}),
        .rows = with_edges(u64, i64, {-top, -1, 0, 0x1p53L, 0x1p53L + 1, top - 1}),
        .weights = i8,
        .density = true}},
      {"mixed-pairs",
       {.shape = few,
        .columns = {u8, even, {16, 0, 256}},
        .rows = with_edges(f64, i32, {0, 1, 10, 100}),
        .weights = f16,
        .density = true}},
      {"plain-density", {.shape = few, .columns = {f32, even, {50, 0.1, 0.7}}, .density = true}},
      {"byte-patterns",
       {.shape = flat(70'001),
        .columns = {i8, even, {7, -100, 99}},
        .strides = {{-2}},
        .saturating = true}},
  };
}

Specs specs_of_layouts() {
  using enum NumberType;
  using enum Spacing;
  const DimensionSpec floats{f32, even, {20, -1, 1}}, pixels{u8, even, {9, 3, 200}};
  return {
      {"cropped-volume",
       {.shape = {3, {5, 7, 301}},
        .columns = floats,
        .weights = i16,
        .strides = {{-3000, 1, 9}, {0, 301, 1}}}},
      {"long-series",
       {.shape = {2, {3, 2001}, 1}, .columns = {bf16, even, {20, -1, 1}}, .density = true}},
      {"channels",
       {.shape = {3, {2, 3, 1100}, 2},
        .columns = pixels,
        .strides = {{3301, 1, 3}},
        .misalignments = {5}}},
      {"short-series",
       {.shape = {2, {1000, 3}, 1}, .columns = floats, .saturating = true, .accumulate = true}},
      {"series-across",
       {.shape = {2, {150, 70}, 1},
        .columns = ids_of(i32, 5),
        .weights = f64,
        .strides = {{1, 150}}}},
      {"no-series", {{2, {0, 5}, 1}, floats}},
  };
}

}  // namespace

ArraySpec random_array_spec(Random &random) {
  const bool is_joint = random.below(4) == 0;
  ArraySpec spec{flat(random.size(17))};
  if (random.below(3) != 0) spec.shape = random_shape(1 + random.size(18), random);
  const int bits = std::clamp<int>(19 - std::bit_width(spec.shape.series()), 2, 17);
  spec.columns = random_dimension(random, is_joint ? bits / 2 + 1 : bits);
  if (is_joint) spec.rows = random_dimension(random, bits / 2 + 1);
  if (random.below(3) == 0) spec.weights = random_type(random);
  while (spec.strides.size() < 3 && random.below(3) != 0)
    spec.strides.push_back(random_strides(spec.shape, random));
  spec.real_sums = random.below(3) == 0;
  spec.density = random.below(3) == 0;
  spec.saturating = !spec.weights && !spec.density && random.below(3) == 0;
  // Sums on top of the poison would not be exact.
  spec.accumulate = !spec.sums_reals() && !spec.density && random.below(2) == 0;
  for (size_t &misalignment : spec.misalignments) misalignment = random.below(2) * random.below(7);
  return spec;
}

ArraySpec random_short_spec(Random &random) {
  using enum NumberType;
  const NumberType type = std::array{u8, u16, u32, f32, f64}[random.below(5)];
  const bool is_paired = random.below(2) == 0;
  const bool is_packed = !is_paired && type == u32 && random.below(2) == 0;
  const auto dimension = [&](unsigned max_bits) -> DimensionSpec {
    const double low = nearest_float(random.between(-300, 100) / 7.0);
    const double high = nearest_float(low + 20 + random.below(1000) / 3.0);
    const uint32_t bins = 1 + random.below(1U << random.between(1, max_bits));
    if (is_integer(type)) return ids_of(type, bins);
    return {type, Spacing::even, {bins, low, high, type == f32 && random.below(2) == 0}};
  };
  ArraySpec spec{.columns = dimension(is_paired || is_packed ? 10 : 19), .short_form = true};
  if (is_paired || is_packed) spec.rows = dimension(10);
  if (is_packed) spec.row_shift = std::bit_width(spec.columns.axis.bins);
  spec.saturating = random.below(2) == 0;
  spec.accumulate = random.below(2) == 0;
  spec.misalignments[0] = random.below(16);
  spec.misalignments[1] = random.below(4) == 0 ? random.below(16) : spec.misalignments[0];
  const size_t width = 1 + random.size(17);
  const bool may_be_partitioned = spec.all_bins() > 50'000 && random.below(4) != 0;
  const size_t height = 1 + random.below(1 + (may_be_partitioned ? 2'000'000 : 200'000) / width);
  return padded(height, width, random.below(2) * random.below(40), spec);
}

std::vector<Case> array_cases() {
  std::vector<Case> cases;
  const auto add = [&](Size size, bool short_form, Specs specs) {
    for (auto &[name, spec] : specs) {
      spec.short_form = short_form;
      cases.push_back({name, size, maker_of(spec)});
    }
  };
  add(Size::quick, true, quick_short_specs());
  add(Size::full, true, full_short_specs());
  add(Size::quick, false, specs_of_types());
  add(Size::quick, false, specs_of_layouts());
  const DimensionSpec bfloats{NumberType::bf16, Spacing::even, {2048, -4, 4}};
  add(Size::full, false,
      {{"short-patterns", {flat(2'100'000), bfloats}},
       {"gathered-patterns",
        {.shape = {2, {700'000, 3}}, .columns = bfloats, .strides = {{4, 1}}}}});
  for (int i = 1; i <= 60; ++i) {
    cases.push_back({concat("job-", i), Size::full, random_short_problem});
    cases.push_back({concat("arrays-", i), Size::full, random_array_problem});
  }
  return cases;
}

}  // namespace cudalabs::histogram
