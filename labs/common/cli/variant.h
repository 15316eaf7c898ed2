// A variant is one way to do a lab's job: the reference, the CPU path, a rung, a peer or the floor.
#pragma once

#include <array>
#include <functional>

#include "common/cli/json.h"
#include "common/cli/options.h"
#include "common/gpu/device.h"
#include "simulator/simulator.h"

namespace cudalabs {

using Bytes = std::span<const std::byte>;
template <class T>
std::span<const T> view_as(Bytes bytes) {
  return {reinterpret_cast<const T *>(bytes.data()), bytes.size() / sizeof(T)};
}

constexpr size_t most_arguments = 6;               // Of each kind: sizes, inputs and outputs.
using Sizes = std::array<size_t, most_arguments>;  // A call's sizes, such as a width and a height.

// The arguments of one call. The pointers are to the memory of the variant's backend.
struct Call {
  Sizes sizes{};
  std::array<const void *, most_arguments> inputs{};
  void *output = nullptr, *workspace = nullptr;
  size_t workspace_bytes = 0;
  cudaStream_t stream = nullptr;
  Sizes input_bytes{}, output_offsets{};
};

// A call's inputs, in host memory, and its sizes.
struct Operands {
  std::vector<Bytes> inputs;
  Sizes sizes;
  size_t output_bytes;
  Sizes output_offsets{};  // Several outputs lie in one buffer.

  // It lacks only the pointers to the inputs and the output.
  Call call(void *workspace = nullptr, size_t workspace_bytes = 0, cudaStream_t stream = {}) const {
    Call made{sizes, {}, nullptr, workspace, workspace_bytes, stream, {}, output_offsets};
    std::ranges::transform(inputs, made.input_bytes.begin(), &Bytes::size);
    return made;
  }
  Call call_on_host(Bytes output) const {
    Call made = call();
    std::ranges::transform(inputs, made.inputs.begin(), &Bytes::data);
    return made.output = const_cast<std::byte *>(output.data()), made;
  }
};

// With --backend sim, the simulator takes the GPU's place, and runs the variants for `cuda`.
enum class Backend { cpu, cuda };
inline const char *name_of(Backend backend) {
  return backend == Backend::cpu ? "cpu" : sim::is_running() ? "sim" : "cuda";
}

// From --backend or CUDALABS_BACKEND.
inline std::string backend_option(const Options &options) {
  const char *variable = std::getenv("CUDALABS_BACKEND");
  return options.text("backend").value_or(variable != nullptr && *variable != '\0' ? variable
                                                                                   : "auto");
}

using Prepare = cudaError_t(void *workspace, size_t workspace_bytes, cudaStream_t);

struct Variant {
  std::string name;
  Backend backend = Backend::cuda;
  std::function<cudaError_t(const Call &)> run;
  std::function<size_t(const Sizes &)> workspace_bytes = [](const Sizes &) { return 0; };
  std::function<Prepare> prepare = [](auto...) { return cudaSuccess; };
  bool is_floor = false;  // It does less than the job, so it is timed but has no result to check.
  bool is_built = true;   // A floor may need a library that this toolkit lacks.
  const char *beyond_simulator = nullptr;  // Names a feature that it needs and the simulator lacks.
};
using Variants = std::vector<Variant>;

// Of variants or of cases.
std::string names_of(const auto &items) {
  std::string names;
  for (const auto &item : items) names += (names.empty() ? "" : ", ") + item.name;
  return names;
}
template <class Named>
const Named *named_or_null(const std::vector<Named> &items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Named::name);
  return found != items.end() ? &*found : nullptr;
}
template <class Named>
const Named &find_named(const std::vector<Named> &items, std::string_view name, const char *kind) {
  if (const Named *found = named_or_null(items, name)) return *found;
  throw BadInput("unknown ", kind, " '", name, "'; choose from ", names_of(items));
}

// The members that every --json object starts with.
inline JsonObject json_report(std::string_view lab, Backend backend) {
  const bool on_gpu = backend == Backend::cuda;
  JsonObject report = JsonObject().add("schema", 1).add("lab", lab);
  report.add("backend", name_of(backend));
  return report.add("device", on_gpu ? gpu_name() : cpu_name());
}

// A lab's `run` command, which a handout lacks, and what --help says of it.
struct Tool {
  Exit (*run)(const Variants &, const Options &) = nullptr;
  std::string arguments, example;
  std::vector<Option> options;
};

}  // namespace cudalabs
