// The array histogram's cases for `bench`: the kinds of data that people bring.
#include "histogram/harness/array_problem.h"
#include "histogram/harness/classic_input.h"

namespace cudalabs::histogram {
namespace {

constexpr size_t gigabyte = 1'000'000'000;
constexpr size_t gibibyte = size_t{1} << 30;

// An odd multiplier scatters the ranks over the bins.
DrawNumber zipf_ids(uint32_t bins) {
  return [bins, rank = zipf_ranks(bins)](Random &random, size_t) {
    return rank(random) * uint64_t{2654435761} % bins;
  };
}

// The two sides of a pair are halves of one ID, which comes from the pair's place alone.
DimensionSpec half_of_zipf_pair(unsigned shift) {
  return ids_of(NumberType::u8, 256, [shift, id = zipf_ids(1 << 16)](Random &, size_t place) {
    Random random(static_cast<int64_t>(place));
    return static_cast<uint32_t>(static_cast<double>(id(random, place))) >> shift & 0xff;
  });
}

Problem classic_256x4096(Random &random) {
  const auto grid =
      std::make_shared<Grid>(classic_input(INPUT_HEIGHT, INPUT_WIDTH, 0, 256, 4096, 8));
  const auto id = [grid](Random &, size_t place) { return grid->data()[place]; };
  return array_problem({.shape = {2, {grid->height, grid->width}},
                        .columns = ids_of(NumberType::u32, 256, id),
                        .rows = ids_of(NumberType::u32, 4096),
                        .strides = {{static_cast<ptrdiff_t>(grid->pitch), 1}},
                        .row_shift = 8,
                        .all_valid = true,
                        .saturating = true,
                        .short_form = true},
                       random);
}

// Normally distributed samples, in bins that reach four deviations from zero.
DimensionSpec bell(NumberType type, uint32_t bins, double deviation = 1) {
  return {type,
          Spacing::even,
          {bins, -4 * deviation, 4 * deviation},
          [deviation](Random &random, size_t) { return normal(random) * deviation; }};
}

class Benchmarks {
 public:
  void add(const std::string &name, const ArraySpec &spec) {
    cases.push_back({name, Size::timed, maker_of(spec), {"opt", "read"}});
  }
  void add_short_form(const std::string &name, ArraySpec spec, bool with_peer = false) {
    spec.short_form = true;
    add(name, spec);
    if (with_peer) cases.back().bench_variants = {"opt", "cub", "read"};
  }

  std::vector<Case> cases;
};

void add_ids(Benchmarks &all) {
  using enum NumberType;
  const auto ids = [](uint32_t bins, const DrawNumber &draw) {
    return ArraySpec{
        .shape = flat(gigabyte / 4), .columns = ids_of(u32, bins, draw), .all_valid = true};
  };
  for (const uint32_t bins : {4096, 32768, 65536, 1 << 20}) {
    const std::string name = bins == 1 << 20 ? "bins-1m" : concat("bins-", bins);
    all.add_short_form(name, ids(bins, uniform(bins)), /*with_peer=*/true);
    all.add_short_form(name + "-zipf", ids(bins, zipf_ids(bins)), /*with_peer=*/true);
  }
  const auto in_order = [](Random &, size_t place) { return (place << 20) / (gigabyte / 4); };
  all.add_short_form("bins-1m-sorted", ids(1 << 20, in_order));
  all.add_short_form("bins-16m", ids(1 << 24, uniform(1 << 24)));

  const DimensionSpec bytes = ids_of(u8, 256, uniform(256));
  all.add_short_form("joint-u8", {flat(512'000'000), bytes, bytes});
  all.add_short_form("joint-u8-zipf",
                     {flat(512'000'000), half_of_zipf_pair(8), half_of_zipf_pair(0)});
  all.cases.push_back({"classic-256x4096", Size::timed, classic_256x4096, {"opt", "cub", "read"}});
  const auto four_values = [](Random &random, size_t) { return random.below(4) * 4096; };
  all.add_short_form("u16-few-values", {flat(gibibyte / 2), ids_of(u16, 1 << 16, four_values)});
  all.add_short_form("image-1080p", {{2, {1080, 1920}}, bytes});
  all.add("labels-int64", {flat(gibibyte / 8), ids_of(i64, 21, uniform(21))});
  all.add("tokens-int64", {flat(gibibyte / 8), ids_of(i64, 128'256, zipf_ids(128'256))});
}

void add_reals(Benchmarks &all) {
  using enum NumberType;
  constexpr size_t size = 1 << 28;
  for (const uint32_t bins : {100, 8192})
    all.add_short_form(concat("floats-", bins), {flat(size), bell(f32, bins)});
  all.add_short_form("doubles-1000", {flat(size / 2), bell(f64, 1000)});
  for (const uint32_t side : {128, 512})
    all.add_short_form(concat("float-pairs-", side),
                       {flat(size / 2), bell(f32, side), bell(f32, side)});
  DimensionSpec rectified = bell(f32, 1000);
  rectified.draw = [](Random &random, size_t) { return std::max(normal(random), 0.0F); };
  all.add("floats-half-zero", {flat(size), rectified});
  all.add("bfloat16", {flat(size), bell(bf16, 2048)});
  all.add("int16-range", {flat(size), bell(i16, 1000, 3000)});

  const auto zipf = [rank = zipf_ranks(1000)](Random &random, size_t) { return rank(random) - 1; };
  all.add("weighted", {flat(size), bell(f32, 1000), {}, f32});
  all.add("weighted-zipf", {flat(size / 4), ids_of(i64, 1000, zipf), {}, f64});
  all.add("weighted-30000", {flat(size / 4), ids_of(i64, 30'000, uniform(30'000)), {}, f64});
  all.add("weighted-400x400", {flat(size / 4), bell(f64, 400), bell(f64, 400), f64});

  Random of_edges(0);
  std::vector<long double> scattered(1001);
  for (long double &edge : scattered) edge = of_edges.between(-1'000'000'000, 1'000'000'000) * 4e-9;
  const auto long_tail = [](Random &random, size_t) { return std::exp(2 * normal(random)); };
  all.add("edges", {flat(size), with_edges(f32, f64, scattered, bell(f32, 1).draw)});
  all.add("log-edges",
          {flat(size / 2), with_edges(f64, f64, logarithmic(1000, 1e-4, 1e4), long_tail)});
}

void add_layouts(Benchmarks &all) {
  using enum NumberType;
  const auto floats = [](const Shape &shape, const Strides &strides) {
    return ArraySpec{.shape = shape, .columns = bell(f32, 100), .strides = {strides}};
  };
  all.add("transposed", floats({2, {16384, 16384}}, {1, 16384}));
  all.add("crop", floats({2, {16184, 16184}}, {16384, 1}));
  all.add("one-of-three", floats(flat(1 << 26), {3}));
  all.add("each-row", floats({2, {4096, 65536}, 1}, {65536, 1}));
  const DimensionSpec pixels{u8, Spacing::even, {256, 0, 256}, uniform(256)};
  all.add("each-image", {{2, {5000, 224 * 224 * 3}, 1}, pixels});
  all.add("each-channel",
          {.shape = {2, {3, 5000 * 224 * 224}, 1}, .columns = pixels, .strides = {{1, 3}}});
}

}  // namespace

std::vector<Case> array_benchmarks() {
  Benchmarks all;
  add_ids(all);
  add_reals(all);
  add_layouts(all);
  return all.cases;
}

}  // namespace cudalabs::histogram
