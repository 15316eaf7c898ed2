// The cases, and how a result is judged. Each named case is a way that histograms go wrong.
#include "common/harness/machine.h"
#include "histogram/harness/diagnosis.h"
#include "histogram/harness/lab.h"

namespace cudalabs::histogram {
namespace {

// ID number `i`, counted row by row, is `draw(random, i)`.
Inputs drawn(size_t height, size_t width, const std::function<uint32_t(Random &, size_t)> &draw) {
  return [=](Random &random) {
    const Grid grid{height, width};
    for (size_t y = 0, i = 0; y < height; ++y) {
      for (uint32_t &id : grid.row(y)) id = draw(random, i++);
    }
    return arguments_of(grid);
  };
}

Inputs constant(size_t height, size_t width, uint32_t id) {
  return drawn(height, width, [id](Random &, size_t) { return id; });
}

Inputs revealing(size_t height, size_t width, size_t pitch, size_t first_column = 0) {
  return [=](Random &random) {
    const Grid grid = revealing_lost_counts({height, width, pitch}, random);
    return arguments_of(grid).misaligned_by({4 * first_column});
  };
}

Exercise::NamedCase roll_over(size_t fives) {
  const auto draw = [fives](Random &, size_t i) { return i < fives ? 5 : 6; };
  return {concat("roll-over-", fives), drawn(1, fives + 1, draw)};
}

Inputs classic_walk(size_t copies, bool any_seed = false) {
  return [=](Random &random) {
    const Grid one = classic_input(INPUT_HEIGHT, INPUT_WIDTH, any_seed ? random.below(1 << 30) : 0);
    const Grid stack{copies * one.height, one.width};
    for (size_t i = 0; i < copies; ++i)
      std::copy_n(one.data(), one.size(), stack.rows()[i * one.height]);
    return arguments_of(stack);
  };
}

uint32_t any_bin(Random &random, size_t /*i*/) { return random.below(bin_count); }

// In a plain table in shared memory, these all fall in the same bank.
uint32_t multiple_of_32(Random &random, size_t /*i*/) { return 32 * random.below(bin_count / 32); }
// Only the very last of 70 million IDs is in the last bin, so no variant may stop early.
uint32_t last_bin_late(Random &random, size_t i) {
  return i + 1 < 70'000'000 ? random.below(bin_count - 1) : bin_count - 1;
}

// Of 2^22 IDs, some 60 occur 65,536 times or a little more, and are spread evenly. Clamping each
// block's count then takes nothing off, and a total of 16 bits wraps to below 255.
uint32_t thinly_past_16_bits(Random & /*random*/, size_t i) {
  uint32_t id = 0;
  for (size_t rank = i * 2654435761U % (1 << 22); rank >= 65536 + 64 * id; ++id)
    rank -= 65536 + 64 * id;
  return id % bin_count;
}

// Bin 0 gets `count` and 100 more. Only the last row has other IDs, so a short index misses them.
Inputs zeros_past(size_t count) {
  return [=](Random &random) {
    const Grid grid{count / 65536 + 1, 65536, 65536};
    for (uint32_t &id : grid.row(grid.height - 1).subspan(100))
      id = 1 + random.below(bin_count - 1);
    return arguments_of(grid);
  };
}

Inputs random_case(Random &random) {
  const unsigned width_bits = 1 + random.below(17);
  const size_t width = random.below(1U << width_bits) + 1;
  const size_t height = random.size(21 - width_bits) + 1;
  const size_t pitch = random.below(3) == 0 ? padded_pitch(width) : width + random.below(9);
  const size_t most_rows = (size_t{1} << 22) / pitch;  // Narrow rows can be nearly all padding.
  return revealing(std::min(height, most_rows), width, pitch, /*first_column=*/random.below(8));
}

Exercise this_exercise() {
  using enum Size;
  const size_t height = INPUT_HEIGHT, width = INPUT_WIDTH, pitch = padded_pitch(width);
  const std::vector<Exercise::NamedCase> cases = {
      {"empty", constant(0, 0, 0)},
      {"no-columns", constant(5, 0, 0)},
      {"one-id", constant(1, 1, bin_count - 1)},
      roll_over(254),
      roll_over(255),
      roll_over(256),
      roll_over(257),
      roll_over(65536),
      roll_over(65537),
      {"padding", constant(2, 3, 7)},
      {"each-bin-once", drawn(1, bin_count, [](Random &, size_t i) { return i; })},
      {"misaligned", revealing(10, 10, 128, 1)},
      {"odd-pitch", revealing(67, 1001, 1003, 3)},
      {"no-padding", revealing(301, 299, 299, 2)},
      {"one-column", revealing(70001, 1, 3)},
      {"hidden-counts", revealing(700, width, pitch)},
      {"wraps-after-clamp", drawn(1024, 4096, thinly_past_16_bits), full},
      {"tall", revealing(past_grid_limit, 1, 1), grid},
      {"wide", revealing(1, past_flat_grid, past_flat_grid), grid},
      {"roll-over-24-bits", constant(4096, 4096, 5), full},
      {"hidden-counts-large", revealing(height, width, pitch), full},
      {"classic", classic_walk(1), large},
      {"uniform", drawn(height, width, last_bin_late), large},
      {"constant", constant(height, width, bin_count / 2), large},
      {"one-bank", drawn(height, width, multiple_of_32), large},
      {"classic-1g", classic_walk(16), timed},
      {"full-but-one", drawn(7000, 10'000, last_bin_late), large},
      {"all-saturate", drawn(7000, 10'000, any_bin), large},
      {"misaligned-large", revealing(height, 3983, 4097, 1), timed},
      {"past-31-bits", zeros_past(size_t{1} << 31), huge},
      {"past-32-bits", zeros_past(size_t{1} << 32), huge},
  };
  return {.cases = cases,
          .random_case = random_case,
          .counted = [](Random &) { return arguments_of(classic_input(height / 8, width, 0)); },
          .timed = classic_walk(1, /*any_seed=*/true)};
}

// A count that stops early reads so little that the L2 cache would keep it for the next call. So
// each call starts further into a longer input. Any part of that fills every bin.
Problem full_from_any_row(Random &random) {
  constexpr size_t starts = 20, rows_apart = 1024, spare_rows = (starts - 1) * rows_apart;
  const Inputs longer = drawn(16 * INPUT_HEIGHT + spare_rows, INPUT_WIDTH, any_bin);
  Problem problem = problem_of(rules(), longer(random));
  problem.work -= spare_rows * INPUT_WIDTH * sizeof(uint32_t);
  problem.with_other_data = full_from_any_row;
  problem.variant_for = [kept = std::make_shared<std::list<Variant>>()](const Variant &chosen) {
    Variant &moving = kept->emplace_back(chosen);
    moving.run = [run = chosen.run, turn = size_t{0}](Call call) mutable {
      const size_t skipped = turn++ % starts * rows_apart * call.sizes[2];
      call.inputs[0] = static_cast<const uint32_t *>(call.inputs[0]) + skipped;
      call.sizes[0] -= spare_rows;
      return run(call);
    };
    return &moving;
  };
  return problem;
}

void ref_with_pitch(const uint32_t *input, size_t height, size_t width, size_t pitch,
                    uint8_t *bins) {
  std::vector<uint32_t *> rows(width == 0 ? 0 : height);  // The classic signature lacks const.
  for (size_t y = 0; y < rows.size(); ++y) rows[y] = const_cast<uint32_t *>(input) + y * pitch;
  ref_2dhisto(rows.data(), rows.size(), width, bins);
}

}  // namespace

Grid revealing_lost_counts(Grid grid, Random &random) {
  const uint32_t background = random.below(bin_count);
  for (size_t y = 0; y < grid.height; ++y) std::ranges::fill(grid.row(y), background);
  for (size_t i = 0; i < std::min(100 * bin_count, 4 * grid.height * grid.width); ++i) {
    const size_t y = random.below(grid.height), x = random.below(grid.width);
    grid.row(y)[x] = random.below(bin_count);
  }
  return grid;
}

Rules rules() {
  const auto find_fault = [](const Arguments &of, Bytes bins) {
    const Fault fault = first_difference("bin", view_as<uint8_t>(bins), view_as<uint8_t>(of.gold));
    return fault ? *fault + diagnosis(of, view_as<uint8_t>(bins)) : fault;
  };
  const auto other_data = [](const Sizes &of, Random &random) {
    return arguments_of(revealing_lost_counts({of[0], of[1], of[2]}, random));
  };
  const auto work = [](const Operands &of) { return 4 * of.sizes[0] * of.sizes[1]; };
  return {on_cpu("ref", ref_with_pitch), find_fault, other_data, work};
}

Lab handout_lab() {
  const auto read = [](const Call &call) {
    const Sizes &of = call.sizes;
    return read_floor(call.inputs[0], of[0], 4 * of[1], 4 * of[2], call.output, call.stream);
  };
  Lab lab{.name = "histogram",
          .summary = "Counts a 2D array of bin IDs into bins that stop at 255.",
          .function_suffix = "2dhisto",
          .options = {{"width", "N", {Command::classic}, "IDs in an input row (default: 3984)"},
                      {"height", "N", {Command::classic}, "rows of the input (default: 4096)"}},
          .variants = {on_gpu(), {.name = "read", .run = read, .is_floor = true}},
          .past_random_sizes = "hidden-counts",
          .largest_simulated_case = 2 << 20,
          .largest_simulated_run = 64 << 20};
  lab = lab_of(this_exercise(), rules(), lab);
  lab.cases.push_back({"all-saturate-1g", Size::timed, full_from_any_row});
  return lab;
}

}  // namespace cudalabs::histogram
