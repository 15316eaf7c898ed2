#include "common/harness/trial.h"

#include <algorithm>

#include "common/gpu/device.h"

namespace cudalabs {
namespace {

Guard guard_of(std::byte value, const TrialPlan &plan) {
  return {plan.guarded ? 4096U : 0U, value};
}

}  // namespace

Trial::Trial(const Variant &variant, const Problem &problem, TrialPlan plan)
    : variant_(variant),
      inputs_(plan.input_copies),
      workspace_(variant.backend, variant.workspace_bytes ? variant.workspace_bytes(problem) : 0,
                 guard_of(poison, plan)) {
  if (variant.backend == Backend::cuda) stream_.emplace();
  for (std::vector<GuardedBuffer> &copy : inputs_) {
    for (const Input &input : problem.inputs()) {
      // Zero is valid data, so reading past the end gives a wrong result rather than a crash.
      copy.emplace_back(variant.backend, input.bytes.size(), guard_of(std::byte{0}, plan),
                        input.misalignment);
    }
  }
  for (size_t i = 0; i < plan.output_copies; ++i) {
    outputs_.emplace_back(variant.backend, problem.output_bytes(), guard_of(poison, plan));
  }
  call_.inputs.resize(inputs_[0].size());
  call_.workspace = workspace_.data();
  call_.workspace_bytes = workspace_.size();
  call_.stream = stream();

  if (plan.guarded) workspace_.fill(poison);
  load(problem);
  if (variant.prepare != nullptr) {
    check_cuda(variant.prepare(call_), "preparing the workspace");
  }
}

void Trial::load(const Problem &problem) {
  wait();
  const std::vector<Input> inputs = problem.inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs_[0][i].write(inputs[i].bytes.data());
    for (size_t copy = 1; copy < inputs_.size(); ++copy) {
      inputs_[copy][i].write(inputs_[0][i].data());
    }
  }
  for (GuardedBuffer &output : outputs_) output.fill(poison);
  call_.problem = &problem;
  calls_ = 0;
  wait();
}

void Trial::call() {
  std::ranges::transform(inputs_[calls_ % inputs_.size()], call_.inputs.begin(),
                         &GuardedBuffer::data);
  call_.output = outputs_[calls_ % outputs_.size()].data();
  ++calls_;
  const cudaError_t status = variant_.run(call_);
  if (status != cudaSuccess) check_cuda(status, "running " + variant_.name);
}

std::vector<std::byte> Trial::last_output() const {
  wait();
  return outputs_[(calls_ - 1) % outputs_.size()].read();
}

Fault Trial::find_wrong_output() const {
  wait();
  if (variant_.is_floor) return std::nullopt;
  for (size_t call = calls_ - std::min(calls_, outputs_.size()); call < calls_; ++call) {
    const GuardedBuffer &output = outputs_[call % outputs_.size()];
    const std::string when = calls_ > 1 ? concat(" (call ", call + 1, " of ", calls_, ")") : "";
    if (const Fault fault = call_.problem->find_fault(output.read())) return *fault + when;
    if (const Fault fault = output.find_overrun()) return "the output " + *fault + when;
  }
  return std::nullopt;
}

Fault Trial::find_fault() const {
  if (Fault fault = find_wrong_output()) return fault;
  if (const Fault fault = workspace_.find_overrun()) return "the workspace " + *fault;
  const std::vector<Input> inputs = call_.problem->inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (const Fault fault = inputs_[0][i].find_change_from(inputs[i].bytes)) {
      return "the input " + *fault;
    }
  }
  return std::nullopt;
}

void Trial::wait() const {
  if (variant_.backend == Backend::cuda) wait_for_gpu();
}

std::vector<std::byte> solve(const Variant &variant, const Problem &problem) {
  Trial trial(variant, problem);
  trial.call();
  return trial.last_output();
}

}  // namespace cudalabs
