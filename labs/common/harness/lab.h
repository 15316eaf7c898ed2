// What a lab gives the harness: its variants, its cases and its own options.
#pragma once

#include <cstring>
#include <iostream>

#include "common/cli/variant.h"
#include "common/random.h"

namespace cudalabs {

// Outputs and workspaces start as this byte, so that nothing is right by being left alone.
constexpr uint8_t poison = 0xa5;
inline bool is_poison(Bytes it) {
  return std::ranges::count(it, std::byte{poison}) == std::ssize(it);
}
constexpr size_t guard_bytes = 4096;  // On each side of a buffer, to show a write out of bounds.

// One input of a lab, and the means to judge an output.
struct Problem {
  Operands operands;  // It points into data that the two functions below own.
  size_t work;        // Bytes to read or operations to do, for the throughput in `bench`.
  std::function<Fault(Bytes output)> find_fault;
  std::function<Problem(Random &)> with_other_data;  // Makes new data of the same sizes.
  Sizes misalignments{};                             // Each input's offset from 256-byte alignment.
  bool adds_to_output = false;  // If so, the call may read the output, which starts as poison.
  // A problem of another type, such as int64, runs its own variant of the same name, or null.
  std::function<const Variant *(const Variant &)> variant_for = [](auto &same) { return &same; };
};
using Maker = std::function<Problem(Random &)>;

enum class Size {
  quick,  // Part of every verdict, and small enough for the sanitizers.
  full,   // Part of `check`.
  grid,   // Part of `check`. It needs over 65,535 blocks, so the simulator calls it only once.
  large,  // Part of `check`, but the simulator skips it unless --case names it.
  timed,  // Checked by `bench`, or by `check` when it is named.
  huge,   // With counts or indexes past 2^31, for `check --huge`. It gets a single call.
};

struct Case {
  std::string name;
  Size size;
  Maker make;
  std::vector<std::string> bench_variants = {};  // Empty unless the case is a benchmark.

  Problem make_from(int64_t seed) const {
    Random random(seed, name);
    return make(random);
  }
};
// A side this long needs more tiles of 32 than gridDim.y allows.
constexpr size_t past_grid_limit = 33 * 65536 + 77;
// With a thread for each, this many elements fill more than 65,535 blocks of 256.
constexpr size_t past_flat_grid = 257 * 65536 + 77;
// The case that the grader times. It is large, and differs from seed to seed in its data alone.
constexpr const char *graded_case = "graded";
// A small case of the same kind, which `bench` counts on the simulator.
constexpr const char *counted_case = "counted";

struct Lab;
using RunCommand = Exit(const Lab &, const Options &);

struct Lab {
  std::string name, summary;
  std::string function_suffix = name;    // X, as in ref_X and opt_X.
  std::string throughput_unit = "GB/s";  // The unit of 10^9 Problem::work a second.
  std::vector<Option> options;
  Variants variants;  // With the floor last.
  std::vector<Case> cases;
  Maker random_problem;
  // A case that is larger than any random one. The grader tries it with those, so that a fault of
  // size does not hang on a lucky shape.
  std::string past_random_sizes = {};
  // The most work that is simulated by default: in `check`, and in a classic run with no GPU.
  size_t largest_simulated_case = 0, largest_simulated_run = largest_simulated_case;
  Tool tool = {};
  RunCommand *classic_run = nullptr;  // The function in test_harness.cpp.
  // Set while that function runs on the simulator. It gets the kernel's output.
  std::function<void(Bytes)> on_simulated_output = {};

  // The `named` cases. With none, the lab's own and 40 random ones, up to the `largest` size.
  // Size::huge selects only the huge cases.
  std::vector<Case> select_cases(const std::vector<std::string> &named, Size largest) const {
    std::vector<Case> all = cases, chosen(named.size());
    for (int i = 1; i <= 40; ++i)
      all.push_back({concat("random-", i), i <= 4 ? Size::quick : Size::full, random_problem});
    for (size_t i = 0; i < named.size(); ++i) chosen[i] = find_named(all, named[i], "case");
    std::erase_if(all, [&](const Case &each) { return each.size > largest; });
    if (largest == Size::huge)
      std::erase_if(all, [](auto &each) { return each.size < Size::huge; });
    return named.empty() ? all : chosen;
  }
};

// What --variant and --backend choose. With `cpu` here, the variants that need a GPU are skipped.
struct Selection {
  Variants variants;
  Backend backend;
  bool lacks_gpu = false;  // The classic run has fallen back on the CPU path.
};
Selection select_variants(const Lab &lab, const Options &options);

// The whole program: reads the command line, runs the command and returns the exit code.
int lab_main(Lab lab, RunCommand *classic_run, int argc, char **argv);
RunCommand check, bench, count;

}  // namespace cudalabs
