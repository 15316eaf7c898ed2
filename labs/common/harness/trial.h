// One variant set up on one problem, in buffers that show what it does wrong.
#pragma once

#include "common/harness/machine.h"
#include "common/harness/simulation.h"
#include "common/huge_pages.h"

namespace cudalabs {

// Judges the output of call number `call`, from 0, of `calls`.
inline Fault fault_in_output(const Problem &problem, Bytes output, size_t call, size_t calls) {
  Fault fault = problem.find_fault(output);
  if (fault && fault->find("never written") == std::string::npos && is_poison(output))
    *fault += ": the output was never written";
  return fault && calls > 1 ? concat(*fault, " (call ", call + 1, " of ", calls, ")") : fault;
}

// Checks that an input is unchanged, 4 MiB at a time. It compares one piece in every `stride`.
inline Fault find_change(Machine &machine, const void *input, Bytes original, size_t stride = 1) {
  std::vector<std::byte> piece;
  for (size_t at = 0; at < original.size(); at += stride * piece.size()) {
    piece.resize(std::min<size_t>(original.size() - at, 4 << 20));
    machine.read(piece.data(), {static_cast<const std::byte *>(input) + at, piece.size()});
    if (std::memcmp(piece.data(), &original[at], piece.size()) == 0) continue;
    const auto [was, is] = std::ranges::mismatch(original.subspan(at), piece);
    const size_t byte = was - original.begin();
    return concat("the input was changed: byte ", byte, " was ", int(*was), " and is ", int(*is));
  }
  return std::nullopt;
}

class Trial;

struct TrialPlan {
  size_t output_copies = 1;  // Calls take turns among these, so that each result can be checked.
  bool guarded = true;       // Guard bytes and poison would hide faults from compute-sanitizer.
  size_t cold_bytes = 0;     // Calls rotate among copies of the input that fill this much cache.
  // A trial of the same problem on the same backend. Gigabytes take long to reach a GPU and to come
  // back, so then the input is copied from there, and only a part of it is compared afterwards.
  const Trial *original = nullptr;
};

class Trial {
 public:
  // The variant and the problem must outlive the trial.
  Trial(const Variant &variant, const Problem &problem, TrialPlan plan = {},
        std::unique_ptr<Machine> given = nullptr)
      : machine(given ? std::move(given) : machine_for(variant.backend)),
        variant_(variant),
        original_(plan.original),
        // The simulator knows each buffer's bounds, and guard bytes would only widen them.
        guard_bytes_(plan.guarded && !is_simulated_ ? guard_bytes : 0),
        workspace_(
            allocate("the workspace", variant.workspace_bytes(problem.operands.sizes), poison)) {
    for (size_t bytes = 0; bytes <= plan.cold_bytes && inputs_.size() < 256; ++bytes) {
      std::vector<Buffer> &copy = inputs_.emplace_back();
      for (const Bytes input : problem.operands.inputs) {
        // Zero is valid data, so reading past the end gives a wrong result rather than a crash.
        copy.push_back(allocate(input_name, input.size(), 0, problem.misalignments[copy.size()]));
        bytes += input.size();
      }
    }
    while (outputs_.size() < plan.output_copies)
      outputs_.push_back(allocate("the output", problem.operands.output_bytes, poison));
    if (plan.guarded) spoil(workspace_);
    load(problem);
    check_call(variant.prepare(workspace_.data, workspace_.size, stream_), "preparing");
  }

  // Puts a problem of the same sizes in the same buffers. The workspace stays as it was left.
  void load(const Problem &problem) {
    problem_ = &problem;
    for (size_t i = 0; i < inputs_[0].size(); ++i) {
      if (original_ == nullptr) {
        machine->write(inputs_[0][i].data, problem.operands.inputs[i]);
      } else {
        machine->copy(inputs_[0][i].data, original_->inputs_[0][i].data, inputs_[0][i].size);
      }
      for (size_t copy = 1; copy < inputs_.size(); ++copy)
        machine->copy(inputs_[copy][i].data, inputs_[0][i].data, inputs_[0][i].size);
    }
    poison_outputs();
    machine->wait();
  }
  void poison_outputs() {
    for (const Buffer &output : outputs_) spoil(output, problem_->adds_to_output);
    calls_ = 0;
  }

  // Calls the variant, and does nothing else: this is what gets timed.
  void call(size_t times = 1) {
    Call call = problem_->operands.call(workspace_.data, workspace_.size, stream_);
    for (const size_t end = calls_ + times; calls_ < end; ++calls_) {
      std::ranges::transform(inputs_[calls_ % inputs_.size()], call.inputs.begin(), &Buffer::data);
      call.output = output_of(calls_).data;
      const cudaError_t status = variant_.run(call);
      if (status != cudaSuccess || is_simulated_) check_call(status, "running " + variant_.name);
    }
  }
  // One call, on the simulator.
  std::vector<sim::LineCounts> call_and_count() {
    machine->wait();
    sim::start_counting();
    call();
    machine->wait();
    return sim::stop_counting();
  }
  // Queues a copy of the last call's output, which then counts as one more call's.
  void copy_last_output() {
    const Buffer &last = output_of(calls_ - 1);
    machine->copy(output_of(calls_++).data, last.data, last.size);
  }

  // The functions below first wait for all calls to end.
  std::vector<std::byte> last_output() const { return read(output_of(calls_ - 1)); }
  Fault find_wrong_output() const {
    Fault fault;
    for (size_t i = calls_ - std::min(calls_, outputs_.size()); i < calls_ && !fault; ++i) {
      if (!variant_.is_floor) fault = fault_in_output(*problem_, read(output_of(i)), i, calls_);
      if (!fault) fault = find_overrun(output_of(i));
    }
    return fault;
  }
  // A write out of bounds or a changed input would explain a wrong output, so those come first.
  Fault find_fault() const {
    Fault fault = find_overrun(workspace_);
    for (size_t i = 0; i < inputs_[0].size() && !fault; ++i) {
      fault = find_change(*machine, inputs_[0][i].data, problem_->operands.inputs[i],
                          original_ == nullptr ? 1 : 16);
      if (!fault) fault = find_overrun(inputs_[0][i]);
    }
    return fault ? fault : find_wrong_output();
  }

  const std::unique_ptr<Machine> machine;

 private:
  struct Buffer {
    std::byte *data;
    size_t size;
    uint8_t guard = 0;  // The value of the bytes around it.
    const char *name = "";
  };
  static constexpr const char *input_name = "the input";

  Buffer allocate(const char *name, size_t size, uint8_t guard, size_t misalignment = 0) const {
    std::byte *start = machine->allocate(misalignment + size + 2 * guard_bytes_) + misalignment;
    if (is_simulated_) sim::describe(start, name, /*is_read_only=*/name == input_name);
    machine->fill(start, guard_bytes_, guard);
    machine->fill(start + guard_bytes_ + size, guard_bytes_, guard);
    return {start + guard_bytes_, size, guard, name};
  }
  void spoil(const Buffer &buffer, bool may_be_read = false) const {
    if (is_simulated_ && !may_be_read)
      return sim::make_uninitialized(buffer.data, buffer.size, stream_);
    machine->fill(buffer.data, buffer.size, poison);
  }
  void check_call(cudaError_t status, const std::string &action) const {
    // The simulated card never fails by itself, so an error there is the variant's own doing.
    if (is_simulated_ && status != cudaSuccess && status != cudaErrorNotSupported)
      throw WrongResult("CUDA error while ", action, ": ", cudaGetErrorString(status));
    check_cuda(status, action);
    if (is_simulated_) sim::require_all_work_on(stream_);
  }
  std::vector<std::byte> read(const Buffer &buffer) const {
    auto bytes = large_buffer<std::vector<std::byte>>(buffer.size);
    machine->wait();
    machine->read(bytes.data(), {buffer.data, buffer.size});
    return bytes;
  }
  Fault find_overrun(const Buffer &buffer) const {
    for (ptrdiff_t at : {-guard_bytes_, buffer.size}) {
      for (const std::byte byte : read({buffer.data + at, guard_bytes_})) {
        if (byte != std::byte{buffer.guard})
          return concat(buffer.name, " was written out of bounds, at byte ", at, " of ",
                        buffer.size);
        ++at;
      }
    }
    return std::nullopt;
  }
  const Buffer &output_of(size_t call) const { return outputs_[call % outputs_.size()]; }

  const Variant &variant_;
  const Trial *original_;
  const bool is_simulated_ = variant_.backend == Backend::cuda && sim::is_running();
  const Problem *problem_ = nullptr;
  cudaStream_t stream_ = machine->stream();
  size_t guard_bytes_, calls_ = 0;
  Buffer workspace_;
  std::vector<std::vector<Buffer>> inputs_;  // By copy, then by argument.
  std::vector<Buffer> outputs_;
};

}  // namespace cudalabs
