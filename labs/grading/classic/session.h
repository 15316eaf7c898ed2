// The examiner's side of the talk with a classic submission's harness.
#pragma once

#include "grading/classic/steps.h"
#include "grading/examiner/simulator_messages.h"
#include "histogram/harness/lab.h"

namespace cudalabs::grading {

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
  // Of the order that was watched.
  uint64_t bytes_sent_to_host = 0, instructions = 0;
  std::vector<sim::LineCounts> counts;

 private:
  uint64_t next_step() {
    uint64_t step = channel_.await_reply();
    for (; step == times_again; step = channel_.await_reply()) has_timed_again = true;
    if (step == was_stopped) throw WrongResult(receive_stop(channel_).value_or("it was stopped"));
    return step;
  }

  void expect(Step step, const char *duty) {
    if (next_step() != step) throw CannotJudge(concat("its harness does not ", duty));
  }

  Channel channel_;
};

}  // namespace cudalabs::grading
