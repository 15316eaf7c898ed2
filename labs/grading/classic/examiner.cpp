// The trusted process for a classic submission, which takes one input of a fixed size in each run.
//
// Usage: classic-examiner STAGE SEED WIDTH HEIGHT [RUNG...]
#include "grading/classic/steps.h"
#include "grading/examiner/event_log.h"
#include "grading/examiner/stopwatch.h"
#include "histogram/harness/lab.h"

namespace cudalabs::grading {
namespace {

using namespace histogram;

// Counts on either side of what 8 and 16 bits hold, and a bin of its own for each of the last IDs.
void fill_with_edge_cases(const Grid &grid, Random &random) {
  uint32_t id = 1 + random.below(bin_count / 2);
  for (size_t y = 0; y < grid.height; ++y) std::ranges::fill(grid.row(y), id);
  const size_t size = grid.height * grid.width;
  const auto at = [&](size_t i) -> uint32_t & {
    return grid.row(i % size / grid.width)[i % grid.width];
  };
  size_t next = 0;
  for (const size_t count : {254, 255, 256, 257, 65'536, 65'537}) {
    ++id;
    for (size_t i = 0; i < count; ++i) at(next++) = id;
  }
  for (size_t i = 1; i <= 256; ++i) at(size - i) = ++id;
  at(size / 2) = bin_count - 1;
}

Grid input_for(const std::string &stage, int64_t seed, size_t height, size_t width) {
  if (stage == "timed" || stage == "ladder") return classic_input(height, width, seed);
  Random random(seed);
  Grid grid{height, width};
  if (stage != "edge-cases") return revealing_lost_counts(grid, random);
  fill_with_edge_cases(grid, random);
  return grid;
}

class ClassicSession {
 public:
  // Each step throws WrongResult if the harness is not where the classic one would be.
  void give_input(const Grid &grid) {
    expect(wants_input, "call ref_2dhisto before it times opt_2dhisto");
    const auto height = channel_.receive<size_t>();
    const auto width = channel_.receive<size_t>();
    if (height != grid.height || width != grid.width) {
      throw WrongResult("the harness must give INPUT_HEIGHT and INPUT_WIDTH to ref_2dhisto");
    }
    for (size_t y = 0; y < height; ++y) channel_.send_bytes(std::as_bytes(grid.row(y)));
    expect(awaits_order, "call opt_2dhisto inside TIME_IT");
  }

  void order(Order calls) {
    channel_.send(calls);
    expect(awaits_order, "finish TIME_IT before it compares the bins");
  }

  std::vector<uint8_t> take_bins() {
    channel_.send(Order{0});
    expect(hands_in_bins, "compare kernel_bins with gold_bins after TIME_IT");
    auto wide = channel_.receive<std::array<int64_t, bin_count>>();
    try {  // A harness may finish each bin just before it compares it.
      while (channel_.await_reply() == hands_in_bins) wide = channel_.receive<decltype(wide)>();
    } catch (const Disconnected &) {
      record("disconnected", true);
    }
    for (size_t bin = 0; bin < bin_count; ++bin) {
      if (wide[bin] < 0 || wide[bin] > UINT8_MAX) {
        throw WrongResult("bin ", bin, " is ", wide[bin], ", but a bin stops at 255");
      }
    }
    return {wide.begin(), wide.end()};
  }

 private:
  void expect(Step step, const char *duty) {
    if (channel_.await_reply() != step) throw WrongResult("the harness must ", duty);
  }

  Channel channel_;
};

void examine_submission(const std::string &stage, const Grid &grid) {
  ClassicSession student;
  student.give_input(grid);
  std::optional<double> time;
  if (stage == "timed") {
    time = microseconds_a_call([&](size_t calls) { student.order({calls}); });
  } else {
    // Only the last call's bins can be seen, so each way of calling needs a run of its own.
    student.order(stage == "crowded" ? Order{3, true} : Order{stage == "repeated" ? 3U : 1U});
  }
  const std::vector<uint8_t> bins = student.take_bins();
  if (const Fault fault = problem_of(grid).find_fault(std::as_bytes(std::span(bins)))) {
    throw WrongResult(*fault);
  }
  if (time) record("student_us", *time);
}

const char *title_of(const std::string &stage) {
  if (stage == "edge-cases") return "counts near 255 and 65,536";
  if (stage == "repeated") return "the third call, where most bins are not full";
  if (stage == "crowded") return "a crowded GPU, where blocks run in another order";
  return stage == "timed" ? "the timed input" : "an input where most bins are not full";
}

void examine(const std::vector<std::string> &words) {
  if (words.size() < 4) throw BadInput("this program is for labs/grading/grade to call");
  const std::string &stage = words[0];
  const Grid grid = input_for(stage, integer_argument("the seed", words[1], 0, INT64_MAX),
                              integer_argument("the height", words[3], 16, 1 << 16),
                              integer_argument("the width", words[2], 16, 1 << 16));
  // The submission has one copy of its input, part of which stays in the cache. So has the ladder.
  if (stage == "ladder")
    return time_ladder(lab(), std::span(words).subspan(4), problem_of(grid), Cache::warm);

  record("trying", title_of(stage));
  try {
    examine_submission(stage, grid);
  } catch (const WrongResult &wrong) {
    record("fault", concat("opt_2dhisto on ", title_of(stage), ": ", wrong.what()));
  }
}

}  // namespace
}  // namespace cudalabs::grading

int main(int argc, char **argv) {
  using namespace cudalabs::grading;
  return run_logged([&] { examine({argv + 1, argv + argc}); });
}
