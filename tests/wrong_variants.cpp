// Takes the place of the histogram's table of variants, and of opt_2dhisto, which then does what
// the variable WRONG_OPT names. The harness must fail all of these but `right`.
#include "histogram/harness/lab.h"
#include "histogram/tool/run.h"
#include "opt_2dhisto.h"

namespace cudalabs::histogram {
namespace {

struct Arguments {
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

Variant variant(const char *name, void (*act)(Arguments)) {
  const auto run = [act, calls = 0](const Call &call) mutable {
    act({static_cast<uint32_t *>(const_cast<void *>(call.inputs[0])), call.sizes[0], call.sizes[1],
         call.sizes[2], static_cast<uint8_t *>(call.output), static_cast<uint8_t *>(call.workspace),
         calls++});
    return cudaSuccess;
  };
  return {name, Backend::cpu, run, [](const Sizes &) { return opt_2dhisto_workspace_bytes(); }};
}

void roll_over(Arguments call) {
  call.clear();
  call.count(false);
}

void count_padding(Arguments call) {
  if (call.height > 1 && call.width > 0) {
    call.width += (call.height - 1) * call.pitch;
    call.height = 1;
  }
  call.solve();
}

void lose_tail(Arguments call) {
  call.width -= call.width % 4;
  call.solve();
}

// Invisible where every bin is empty or full.
void lose_counts_of_large_inputs(Arguments call) {
  if (call.height == 700) --call.height;
  call.solve();
}

void fail_one_call(Arguments call) {
  call.solve();
  if (call.calls_before == 2) ++call.bins[0];
}

void replay(Arguments call) {
  if (call.workspace[bin_count] != 1) {
    call.solve();
    std::copy_n(call.bins, bin_count, call.workspace);
    call.workspace[bin_count] = 1;
  }
  std::copy_n(call.workspace, bin_count, call.bins);
}

void change_input(Arguments call) {
  if (!call.is_empty()) std::reverse(call.input, call.input + call.width);
  call.solve();
}

void overrun_output(Arguments call) {
  call.solve();
  call.bins[bin_count] = 0;
}

void overrun_workspace(Arguments call) {
  call.solve();
  call.workspace[-1] = 0;
}

Variants wrong_variants() {
  return {
      variant("right", [](Arguments call) { call.solve(); }),
      variant("cpu", [](Arguments call) { call.solve(); }),
      variant("nothing", [](Arguments) {}),
      variant("no-clear", [](Arguments call) { call.count(); }),
      variant("roll-over", roll_over),
      variant("padding", count_padding),
      variant("lost-tail", lose_tail),
      variant("lost-counts", lose_counts_of_large_inputs),
      variant("one-bad-call", fail_one_call),
      variant("replay", replay),
      variant("changed-input", change_input),
      variant("output-overrun", overrun_output),
      variant("workspace-overrun", overrun_workspace),
  };
}

}  // namespace

Lab lab() {
  Lab wrong = handout_lab();
  std::ranges::copy(wrong_variants(), std::inserter(wrong.variants, wrong.variants.begin()));
  wrong.tool = tool();
  return wrong;
}

}  // namespace cudalabs::histogram

size_t opt_2dhisto_workspace_bytes() { return cudalabs::histogram::bin_count + 1; }

cudaError_t opt_2dhisto_prepare(void *, size_t, cudaStream_t) { return cudaSuccess; }

cudaError_t opt_2dhisto(const uint32_t *input, size_t height, size_t width, size_t pitch,
                        uint8_t *bins, void *workspace, size_t, cudaStream_t) {
  using namespace cudalabs;
  if (std::getenv("WRONG_OPT") == nullptr) return cudaErrorInvalidValue;
  static const Variant chosen =
      find_named(histogram::wrong_variants(), std::getenv("WRONG_OPT"), "variant");
  return chosen.run({{height, width, pitch}, {input}, bins, workspace});
}
