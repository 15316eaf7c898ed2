#include "grading/examiner/remote.h"

#include <bit>

namespace cudalabs::grading {

uint64_t ask(Channel &channel, const Request &request) {
  channel.send(request);
  return gets_reply(request.operation) ? channel.await_reply() : 0;
}

namespace {

constexpr size_t piece_bytes = 4 << 20;  // The runner holds no more of a buffer at once.

class RemoteMachine : public Machine {
 public:
  explicit RemoteMachine(Channel &channel) : channel_(channel) {
    ask(channel_, {Operation::start});
  }

  cudaStream_t stream() override { return nullptr; }  // The runner puts in its own.
  std::byte *allocate(size_t bytes) override {
    return std::bit_cast<std::byte *>(
        ask(channel_, {Operation::allocate, nullptr, nullptr, bytes}));
  }
  void fill(std::byte *to, size_t bytes, uint8_t value) override {
    ask(channel_, {Operation::fill, to, nullptr, bytes, value});
  }
  void copy(std::byte *to, const std::byte *from, size_t bytes) override {
    ask(channel_, {Operation::copy, to, from, bytes});
  }
  void write(std::byte *to, Bytes from) override {
    for (size_t at = 0; at < from.size(); at += piece_bytes) {
      const size_t bytes = std::min(from.size() - at, piece_bytes);
      ask(channel_, {Operation::write, to + at, nullptr, bytes});
      channel_.send_bytes(from.subspan(at, bytes));
    }
  }
  void read(std::byte *to, Bytes from) override {
    for (size_t at = 0; at < from.size(); at += piece_bytes) {
      const size_t bytes = std::min(from.size() - at, piece_bytes);
      ask(channel_, {Operation::read, nullptr, from.data() + at, bytes});
      channel_.receive_bytes({to + at, bytes});
    }
  }
  void wait() override { ask(channel_, {Operation::wait}); }
  void delay_stream() override { ask(channel_, {Operation::delay_stream}); }
  void slow_half_the_sms() override { ask(channel_, {Operation::slow_half_the_sms}); }

 private:
  Channel &channel_;
};

}  // namespace

std::unique_ptr<Machine> remote_machine(Channel &channel) {
  return std::make_unique<RemoteMachine>(channel);
}

Variant remote_variant(Channel &channel) {
  // A failure comes back with the next reply.
  const auto run = [&channel](const Call &call) {
    ask(channel, {.operation = Operation::call, .call = call});
    return cudaSuccess;
  };
  const auto prepare = [&channel](void *workspace, size_t bytes, cudaStream_t) {
    ask(channel, {.operation = Operation::prepare,
                  .call = {.workspace = workspace, .workspace_bytes = bytes}});
    return cudaSuccess;
  };
  const auto workspace_bytes = [&channel](const Sizes &sizes) {
    constexpr size_t beyond_any_gpu = size_t{1} << 48;  // Guards can be added without a wrap.
    return std::min(ask(channel, {.operation = Operation::size_workspace, .call = {sizes}}),
                    beyond_any_gpu);
  };
  return {"opt", Backend::cuda, run, workspace_bytes, prepare};
}

}  // namespace cudalabs::grading
