#include "mode/harness/array_cases.h"

#include <memory>

#include "common/gpu/cuda_only.h"
#include "common/harness/machine.h"
#include "common/harness/variant_table.h"
#include "common/numbers/plain_access.h"
#include "mode/harness/opt_methods.h"
#include "mode/library/cpu/cpu_mode.h"
#include "mode/library/cpu/ref_any_mode.h"

namespace cudalabs::mode {
namespace {

cudaError_t run_reference(const ArraySpec &spec, const Call &call) {
  std::vector<ValueCount> entries;
  if (spec.most_listed != 0) entries = ref_unique_counts(spec.input_of(call), spec.shape);
  for (size_t series = 0; spec.most_listed == 0 && series < spec.entries(); ++series)
    entries.push_back(ref_array_mode(spec.input_of(call), spec.shape, series, spec.nans));
  const ValueCounts output = spec.output_of(call);
  store_numbers(spec.type, output.values, 0, entries.size(),
                [&](size_t i) { return entries[i].value; });
  std::ranges::transform(entries, output.counts, &ValueCount::count);
  return cudaSuccess;
}

cudaError_t run_cpu_path(const ArraySpec &spec, const Call &call) {
  const View view(spec.input_of(call), spec.shape);
  spec.most_listed != 0 ? cpu_unique_counts(view, spec.room_in(call))
                        : cpu_modes(view, spec.output_of(call), spec.nans);
  return cudaSuccess;
}

Variant with_thresholds(const char *name, const ArraySpec &spec, const Thresholds &thresholds) {
  const auto run = [=](const Call &call) {
    const View view(spec.input_of(call), spec.shape);
    if (spec.most_listed != 0)
      return CUDA_ONLY(find_unique_counts)(view, spec.room_in(call), call.workspace, thresholds,
                                           call.stream);
    return CUDA_ONLY(find_modes)(view, spec.output_of(call), spec.nans, call.workspace, thresholds,
                                 call.stream);
  };
  const auto bytes = [=](const Sizes &) {
    if (spec.most_listed != 0)
      return gpu_unique_counts_workspace_bytes(spec.input_of({}), spec.shape);
    return CUDA_ONLY(modes_workspace_bytes)(View(spec.input_of({}), spec.shape), thresholds);
  };
  return {name, Backend::cuda, run, bytes};
}

// The floor reads the buffer, and writes the output unless that is under a hundredth as large.
Variants array_variants(const ArraySpec &spec, size_t input_bytes, size_t output_bytes) {
  const auto move = [=](const Call &call) {
    const cudaError_t status =
        read_floor(call.inputs[0], 1, input_bytes, input_bytes, call.output, call.stream);
    if (status != cudaSuccess || output_bytes < input_bytes / 100) return status;
    return cudaMemsetAsync(call.output, 0, output_bytes, call.stream);
  };
  return {{"ref", Backend::cpu, std::bind_front(run_reference, spec)},
          {"cpu", Backend::cpu, std::bind_front(run_cpu_path, spec)},
          with_thresholds("opt", spec, {}),
          with_thresholds("opt-sampled", spec, for_short_inputs),
          with_thresholds("opt-partition", spec, crowded),
          {.name = "read", .run = move, .is_floor = true}};
}

// Past the end of a list, both outputs still hold the poison.
Fault compare_entries(const ArraySpec &spec, Bytes output, Bytes gold) {
  const size_t entries = spec.entries();
  const auto counts = [&](Bytes of) { return view_as<uint64_t>(of).first(entries); };
  const auto value = [&](Bytes of, size_t i) {
    return number_at<long double>({spec.type, of.data() + entries * sizeof(uint64_t)}, {}, i);
  };
  for (size_t i = 0; i < entries; ++i) {
    const long double is = value(output, i), should = value(gold, i);
    if (counts(output)[i] == counts(gold)[i] &&
        (is == should || (std::isnan(is) && std::isnan(should))))
      continue;
    return concat("entry ", i, " is ", is, " with count ", counts(output)[i], ", but should be ",
                  should, " with count ", counts(gold)[i]);
  }
  return std::nullopt;
}

DrawNumber keys(uint64_t count, long double first = 0, long double step = 1) {
  return [=](Random &random, size_t) { return first + step * random.below(count); };
}

// Both zeros, both signs of NaN and both infinities, among `count` other values.
DrawNumber awkward_reals(uint32_t count) {
  return [count](Random &random, size_t) -> long double {
    const uint32_t kind = random.below(count + 6);
    if (kind < 6)
      return std::array<long double, 6>{0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY}[kind];
    return (kind - 6.0 - count / 2.0) / 4;
  };
}

DrawNumber hashed_keys(uint32_t count) {
  return [count](Random &random, size_t) {
    return static_cast<int64_t>(Random(random.below(count)).next());
  };
}

// Values of 30 bits, and one that a sample is likely to miss. Its low bits put it in their midst.
long double one_wide_value(Random &random, size_t index) {
  return index == 777 ? -0x1p50L + 0x1p29L : random.below(1 << 30);
}

DrawNumber tokens() {
  constexpr uint32_t count = 128'256;
  return [rank = zipf_ranks(count)](Random &random, size_t) {
    return rank(random) * uint64_t{2654435761} % count;
  };
}

}  // namespace

// On long inputs the CPU path gives the expected answer. `check` compares it with the reference.
Problem array_problem(const ArraySpec &spec, Random &random) {
  struct Data {
    std::vector<std::byte> input, gold;
  };
  const auto data = std::make_shared<Data>(
      Data{Placement(spec.type, spec.shape, spec.strides).drawn(spec.draw, random)});
  data->gold.resize(spec.entries() * (sizeof(uint64_t) + number_bytes(spec.type)),
                    std::byte{poison});
  const Call on_host{.inputs = {data->input.data()}, .output = data->gold.data()};
  (spec.shape.size() > 1 << 22 ? run_cpu_path : run_reference)(spec, on_host);
  Problem problem{{{data->input}, {}, data->gold.size()},
                  spec.shape.size() * number_bytes(spec.type)};
  problem.find_fault = [=](Bytes output) { return compare_entries(spec, output, data->gold); };
  problem.with_other_data = std::bind_front(array_problem, spec);
  problem.misalignments[0] = spec.shape.size() % 2 * number_bytes(spec.type);
  problem.adds_to_output = spec.most_listed != 0;  // A list may leave part of it as it is.
  problem.variant_for = namesakes_in(array_variants(spec, data->input.size(), data->gold.size()));
  return problem;
}

ArraySpec random_array_spec(Random &random) {
  ArraySpec spec{random_type(random), random_shape(1 + random.size(18), random)};
  const uint32_t count = 1 + random.size(18);
  const long double span = std::exp2(8.0L * number_bytes(spec.type));
  const long double step = random.below(2) == 0 ? 1 : std::ceil(span / count / 2);
  const long double centre = is_unsigned(spec.type) ? span / 2 : 0;  // Where the top bit changes.
  spec.draw = is_integer(spec.type) ? keys(count, centre - step * random.below(count), step)
                                    : awkward_reals(count);
  if (random.below(2) == 0) spec.strides = random_strides(spec.shape, random);
  spec.nans = random.below(2) == 0 ? Nans::count : Nans::omit;
  if (spec.shape.batch_axes == 0 && random.below(2) == 0) spec.most_listed = count + 6;
  return spec;
}

std::vector<Case> array_cases() {
  using enum NumberType;
  const auto flat = [](size_t size) { return Shape{1, {size}}; };
  const auto rows = [](size_t count, size_t length) { return Shape{2, {count, length}, 1}; };
  const auto listed = [](size_t most, ArraySpec spec) { return spec.most_listed = most, spec; };
  std::vector<Case> cases;
  const auto add = [&](Size size, const std::vector<std::pair<const char *, ArraySpec>> &specs) {
    for (const auto &[name, spec] : specs) {
      cases.push_back({name, size, std::bind_front(array_problem, spec)});
      if (size == Size::timed) cases.back().bench_variants = {"opt", "read"};
    }
  };
  add(Size::quick, {{"signed-bytes", {i8, flat(3001), keys(256, -128)}},
                    {"half-floats", {f16, flat(20'001), awkward_reals(3), Strides{-2}, Nans::omit}},
                    {"cropped-doubles", {f64, {2, {30, 101}}, awkward_reals(900), Strides{1, 33}}},
                    {"top-bit", {u32, flat(5001), keys(9, 0x1p31L - 4)}},
                    {"short-rows", {i32, rows(301, 15), keys(5, -2)}},
                    {"rows-of-eleven", {i64, rows(200, 11), keys(6, INT64_MAX - 5)}},
                    {"only-nans", {f32, rows(70, 2), awkward_reals(0), {}, Nans::omit}},
                    {"across-maps", {u64, rows(150, 29), keys(7, 0x1p63L - 3), Strides{1, 150}}},
                    {"long-rows", {i16, rows(3, 2001), keys(3000, -1500)}},
                    {"listed-shorts", listed(9, {bf16, flat(301), awkward_reals(3)})},
                    {"listed-range", listed(500, {u64, flat(3001), keys(500, 0x1p63L - 9)})},
                    {"listed-keys", listed(900, {i64, flat(9001), hashed_keys(900)})},
                    {"listed-floats", listed(1001, {f32, flat(1001), awkward_reals(5000)})}});
  add(Size::full, {{"listed-stray", listed(40'001, {i64, flat(40'001), one_wide_value})}});
  for (int i = 1; i <= 60; ++i)
    cases.push_back({concat("arrays-", i), Size::full, random_array_problem});
  add(Size::timed,
      {{"uint8", {u8, flat(1 << 28), keys(256)}},
       {"int16", {i16, flat(1 << 28), keys(1 << 16, INT16_MIN)}},
       {"each-row-of-15", {i32, rows(1 << 24, 15), keys(10)}},
       {"across-9-maps", {i32, rows(1 << 24, 9), keys(21), Strides{1, 1 << 24}}},
       {"each-row-of-1000", {i32, rows(1 << 18, 1000), keys(100)}},
       {"unique-tokens", listed(128'256, {i64, flat(1 << 27), tokens()})},
       {"unique-keys-5m", listed(5'000'000, {i64, flat(1 << 27), hashed_keys(5'000'000)})}});
  return cases;
}

}  // namespace cudalabs::mode
