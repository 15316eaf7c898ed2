// Takes the place of labs/histogram/variants.cpp. The harness must fail all of these but `right`.
#include <algorithm>

#include "histogram/lab.h"

namespace cudalabs::histogram {
namespace {

struct Job {
  uint32_t *input;
  size_t height, width, pitch;
  uint8_t *bins;
  uint8_t *workspace;
  int calls_before;

  bool is_empty() const { return height == 0 || width == 0; }

  void count(bool saturate = true) const {
    for (size_t y = 0; y < height; ++y) {
      for (size_t x = 0; x < width; ++x) {
        uint8_t &bin = bins[input[y * pitch + x]];
        if (bin < UINT8_MAX || !saturate) ++bin;
      }
    }
  }
  void clear() const { std::fill_n(bins, bin_count, 0); }
  void solve() const {
    clear();
    count();
  }
};

Variant variant(const char *name, void (*act)(Job)) {
  const auto run = [act, calls = 0](const Call &call) mutable {
    const Grid &grid = call.problem_as<HistogramProblem>().grid();
    act({const_cast<uint32_t *>(call.input<uint32_t>()), grid.height(), grid.width(), grid.pitch(),
         call.output_as<uint8_t>(), static_cast<uint8_t *>(call.workspace), calls++});
    return cudaSuccess;
  };
  return {name, Backend::cpu, run, [](const Problem &) { return bin_count + 1; }};
}

void roll_over(Job job) {
  job.clear();
  job.count(false);
}

void count_padding(Job job) {
  if (job.height > 1 && job.width > 0) {
    job.width += (job.height - 1) * job.pitch;
    job.height = 1;
  }
  job.solve();
}

void lose_tail(Job job) {
  job.width -= job.width % 4;
  job.solve();
}

// Invisible where every bin is empty or full.
void lose_counts_of_large_inputs(Job job) {
  if (job.height == 700) --job.height;
  job.solve();
}

void fail_one_call(Job job) {
  job.solve();
  if (job.calls_before == 2) ++job.bins[0];
}

void replay(Job job) {
  if (job.workspace[bin_count] != 1) {
    job.solve();
    std::copy_n(job.bins, bin_count, job.workspace);
    job.workspace[bin_count] = 1;
  }
  std::copy_n(job.workspace, bin_count, job.bins);
}

void change_input(Job job) {
  if (!job.is_empty()) std::reverse(job.input, job.input + job.width);
  job.solve();
}

void overrun_output(Job job) {
  job.solve();
  job.bins[bin_count] = 0;
}

void overrun_workspace(Job job) {
  job.solve();
  job.workspace[-1] = 0;
}

}  // namespace

std::vector<Variant> variants() {
  return {
      variant("right", [](Job job) { job.solve(); }),
      variant("nothing", [](Job) {}),
      variant("no-clear", [](Job job) { job.count(); }),
      variant("roll-over", roll_over),
      variant("padding", count_padding),
      variant("lost-tail", lose_tail),
      variant("lost-counts", lose_counts_of_large_inputs),
      variant("one-bad-call", fail_one_call),
      variant("replay", replay),
      variant("changed-input", change_input),
      variant("output-overrun", overrun_output),
      variant("workspace-overrun", overrun_workspace),
      {.name = "read", .backend = Backend::cuda, .is_floor = true},
  };
}

}  // namespace cudalabs::histogram
