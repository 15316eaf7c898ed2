// The trusted process for a classic submission, which takes one input of a fixed size in each run.
//
// Usage: classic-examiner STAGE SEED[,...] WIDTH HEIGHT [RUNG...]
#include "common/harness/work_on_host.h"
#include "grading/classic/steps.h"
#include "grading/examiner/event_log.h"
#include "grading/examiner/simulator_messages.h"
#include "grading/examiner/stopwatch.h"
#include "histogram/harness/lab.h"
#include "simulator/stop.h"

namespace cudalabs::grading {
namespace {

// Each step throws CannotJudge if the harness is not where the classic one would be, and
// WrongResult if the simulator has found a fault.
class ClassicSession {
 public:
  void give_input(const histogram::Grid &grid) {
    expect(wants_input, "call ref_2dhisto before it times opt_2dhisto");
    const auto height = channel_.receive<size_t>();
    const auto width = channel_.receive<size_t>();
    if (height != grid.height || width != grid.width)
      throw CannotJudge("its harness does not give INPUT_HEIGHT and INPUT_WIDTH to ref_2dhisto");
    for (size_t y = 0; y < height; ++y) channel_.send_bytes(std::as_bytes(grid.row(y)));
    expect(awaits_order, "call opt_2dhisto inside TIME_IT");
  }

  void order(Order calls) {
    channel_.send(calls);
    if (calls.is_watched) {
      expect(was_watched, "finish TIME_IT before it compares the bins");
      bytes_sent_to_host = channel_.receive<uint64_t>();
      instructions = channel_.receive<uint64_t>();
      counts = receive_counts(channel_);
    }
    expect(awaits_order, "finish TIME_IT before it compares the bins");
  }

  // A harness may finish each bin just before it compares it, so the last that come count.
  std::vector<int64_t> take_bins() {
    channel_.send(Order{0});
    std::vector<int64_t> bins(histogram::bin_count);
    expect(hands_in_bins, "compare kernel_bins with gold_bins after TIME_IT");
    try {
      do channel_.receive_bytes(std::as_writable_bytes(std::span(bins)));
      while (next_step() == hands_in_bins);
    } catch (const Disconnected &) {
      return bins;
    }
    return bins;
  }

  bool has_timed_again = false;
  Fault race;
  // Of the order that was watched.
  uint64_t bytes_sent_to_host = 0, instructions = 0;
  std::vector<sim::LineCounts> counts;

 private:
  uint64_t next_step() {
    uint64_t step = channel_.await_reply();
    for (; step == times_again || step == has_raced; step = channel_.await_reply()) {
      has_timed_again |= step == times_again;
      if (step == has_raced) race = race.value_or(channel_.receive_text());
    }
    if (step == was_stopped) throw WrongResult(receive_stop(channel_).value_or("it was stopped"));
    return step;
  }

  void expect(Step step, const char *duty) {
    if (next_step() != step) throw CannotJudge(concat("its harness does not ", duty));
  }

  Channel channel_;
};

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
  // One more ID is spread thinly, so that a total of 16 bits wraps even after each block clamps.
  const size_t spacing = (size - std::min(size, next + 256)) / 65'536;
  ++id;
  for (size_t i = 0; i < 65'536 && spacing > 1; ++i) at(next + i * spacing) = id;
  for (size_t i = 1; i <= 256; ++i) at(size - i) = ++id;
  at(next + 1) = bin_count - 1;
}

Grid input_for(const std::string &stage, int64_t seed, size_t height, size_t width) {
  if (stage == "timed" || stage == "ladder" || stage == "counted")
    return classic_input(height, width, seed);
  Random random(seed);
  Grid grid{height, width};
  if (stage != "edge-cases") return revealing_lost_counts(grid, random);
  fill_with_edge_cases(grid, random);
  return grid;
}

// No call can stop early on this input. Set-up may pack it, but its rare IDs must still be counted.
void require_work_in_kernels(const ClassicSession &student, const Grid &grid) {
  const size_t ids = grid.height * grid.width;
  if (const Fault fault = judge_bytes_sent(student.bytes_sent_to_host, ids * sizeof(uint32_t)))
    throw WrongResult(*fault);
  if (32 * student.instructions >= std::min(ids / 4, 100 * bin_count)) return;
  throw WrongResult("the work is done on the host, or outside the timed call: that runs only ",
                    student.instructions, " instructions of warps on the GPU, for ", ids, " IDs");
}

Fault find_wrong_bin(const std::vector<int64_t> &wide, const Grid &grid) {
  for (size_t bin = 0; bin < bin_count; ++bin) {
    if (wide[bin] < 0 || wide[bin] > UINT8_MAX)
      return concat("bin ", bin, " is ", wide[bin], ", but a bin stops at 255");
  }
  const std::vector<uint8_t> bins(wide.begin(), wide.end());
  return problem_of(rules(), arguments_of(grid)).find_fault(std::as_bytes(std::span(bins)));
}

void examine_submission(ClassicSession &student, const std::string &stage, const Grid &grid) {
  student.give_input(grid);
  std::optional<double> time;
  if (stage == "timed") {
    time = microseconds_a_call([&](size_t calls) { student.order({calls}); });
  } else if (stage == "watched") {
    student.order({.calls = 1, .is_watched = true});
  } else if (stage == "counted") {
    student.order({.calls = 1, .is_watched = true, .is_counted = true});
    record_counts(student.counts, grid.height * grid.width * sizeof(uint32_t));
  } else {
    // Only the last call's bins can be seen, so each way of calling needs a run of its own.
    student.order(stage == "crowded" ? Order{3, true} : Order{stage == "repeated" ? 3U : 1U});
  }
  const Fault fault = find_wrong_bin(student.take_bins(), grid);
  if (fault && student.has_timed_again) {
    throw CannotJudge(
        "its harness times several things through the same TIME_IT, so it is unclear "
        "which of them made the bins");
  }
  if (fault) throw WrongResult(*fault);
  if (stage == "watched") require_work_in_kernels(student, grid);
  if (time) record("student_us", *time);
}

const char *title_of(const std::string &stage) {
  if (stage == "edge-cases") return "counts near 255 and 65,536";
  if (stage == "repeated") return "the third call, where most bins are not full";
  if (stage == "counted") return "the classic input";
  if (stage == "crowded") return "a crowded GPU, where blocks run in another order";
  return stage == "timed" ? "the timed input" : "an input where most bins are not full";
}

void examine(const std::vector<std::string> &words) {
  if (words.size() < 4) throw BadInput("this program is for labs/grading/grade to call");
  const std::string &stage = words[0];
  const Grid grid =
      input_for(stage, seeds_in(words[1])[0], integer_argument("the height", words[3], 16, 1 << 16),
                integer_argument("the width", words[2], 16, 1 << 16));
  // The submission has one copy of its input, part of which stays in the cache. So has the ladder.
  if (stage == "ladder")
    return time_ladder(lab(), std::span(words).subspan(4), problem_of(rules(), arguments_of(grid)),
                       Cache::warm);

  record("trying", title_of(stage));
  const auto described = [&](const Fault &fault) -> Fault {
    return fault ? concat("opt_2dhisto on ", title_of(stage), ": ", *fault) : fault;
  };
  ClassicSession student;
  Fault fault;
  try {
    examine_submission(student, stage, grid);
  } catch (const sim::TooLong &reason) {
    if (student.race) record("race", *described(student.race));
    throw CannotJudge(reason.what());
  } catch (const WrongResult &wrong) {
    fault = wrong.what();
  }
  record_outcome(described(fault), described(student.race));
}

}  // namespace
}  // namespace cudalabs::grading

int main(int argc, char **argv) {
  using namespace cudalabs::grading;
  return run_logged([&] { examine({argv + 1, argv + argc}); });
}
