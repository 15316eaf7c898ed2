#include "common/harness/station.h"

#include "common/gpu/device.h"

namespace cudalabs {
namespace {

Memory allocate(const Variant &variant, size_t bytes) {
  return variant.backend == Backend::cuda ? Memory::on_device(bytes) : Memory::on_host(bytes);
}

}  // namespace

Station::Station(const Variant &variant, const Problem &largest)
    : variant_(variant),
      output_(allocate(variant, largest.output_bytes())),
      workspace_(
          allocate(variant, variant.workspace_bytes ? variant.workspace_bytes(largest) : 0)) {
  if (variant.backend == Backend::cpu) return;
  stream_.emplace();
  for (const Input &input : largest.inputs())
    inputs_.push_back(Memory::on_device(input.bytes.size()));
  if (variant.prepare != nullptr) {
    check_cuda(variant.prepare(
                   {&largest, {}, nullptr, workspace_.data(), workspace_.size(), stream_->get()}),
               "preparing the workspace");
  }
}

void Station::solve(const Problem &problem) {
  Call call{&problem, {}, output_.data(), workspace_.data(), workspace_.size()};
  for (const Input &input : problem.inputs()) call.inputs.push_back(input.bytes.data());
  if (stream_) {
    call.stream = stream_->get();
    for (size_t i = 0; i < inputs_.size(); ++i) {
      stream_->copy(inputs_[i].data(), call.inputs[i], problem.inputs()[i].bytes.size());
      call.inputs[i] = inputs_[i].data();
    }
  }
  check_cuda(variant_.run(call), "running " + variant_.name);
}

const std::byte *Station::fetch(size_t start, size_t bytes) {
  if (!stream_) return output_.data() + start;
  fetched_.resize(bytes);
  stream_->copy(fetched_.data(), output_.data() + start, bytes);
  stream_->wait();
  return fetched_.data();
}

}  // namespace cudalabs
