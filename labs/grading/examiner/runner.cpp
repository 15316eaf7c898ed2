// The student's process. It does what the examiner asks, and knows no answer and no verdict.
//
// It is compiled for each lab, with LAB as the lab's name and LAB_HEADER as its lab.h.
#include LAB_HEADER
#include "common/harness/machine.h"
#include "grading/examiner/channel.h"
#include "grading/examiner/request.h"

namespace cudalabs::grading {
namespace {

class Runner {
 public:
  // After an error, it does nothing more but answer with that error.
  void serve(Channel &channel) {
    const auto request = channel.receive<Request>();
    if (request.operation == Operation::write || request.operation == Operation::read)
      payload_.resize(request.bytes);
    if (request.operation == Operation::write) channel.receive_bytes(payload_);
    uint64_t number = 0;
    try {
      if (error_.empty()) number = execute(request);
    } catch (const std::exception &error) {
      error_ = error.what();
    }
    if (gets_reply(request.operation)) channel.reply(number, error_);
    if (request.operation == Operation::read && error_.empty()) channel.send_bytes(payload_);
  }

 private:
  uint64_t execute(const Request &request) {
    switch (request.operation) {
        // clang-format off
      case Operation::start: machine_ = std::make_unique<Machine>(); return 0;
      case Operation::allocate: return reinterpret_cast<uintptr_t>(machine_->allocate(request.bytes));
      case Operation::fill: machine_->fill(request.to, request.bytes, request.value); return 0;
      case Operation::copy: machine_->copy(request.to, request.from, request.bytes); return 0;
      case Operation::write: machine_->write(request.to, payload_); return 0;
      case Operation::read: machine_->read(payload_.data(), {request.from, request.bytes}); return 0;
      case Operation::wait: machine_->wait(); return 0;
      case Operation::delay_stream: machine_->delay_stream(); return 0;
      case Operation::slow_half_the_sms: machine_->slow_half_the_sms(); return 0;
      default: return call_student(request);
        // clang-format on
    }
  }

  uint64_t call_student(const Request &request) const {
    Call call = request.call;
    call.stream = machine_->stream();
    if (request.operation == Operation::size_workspace) return student_.workspace_bytes(call.sizes);
    if (request.operation == Operation::call) {
      check_cuda(student_.run(call), "running opt");
    } else {
      check_cuda(student_.prepare(call.workspace, call.workspace_bytes, call.stream),
                 "preparing the workspace");
    }
    return 0;
  }

  const Variant student_ = LAB::on_gpu();
  std::unique_ptr<Machine> machine_;
  std::vector<std::byte> payload_;
  std::string error_;
};

}  // namespace
}  // namespace cudalabs::grading

int main() try {
  cudalabs::grading::Channel channel;
  cudalabs::grading::Runner runner;
  while (true) runner.serve(channel);
} catch (const cudalabs::grading::Disconnected &) {
  return 0;  // The examiner has seen enough.
}
