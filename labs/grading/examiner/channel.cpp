#include "grading/examiner/channel.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace cudalabs::grading {
namespace {

struct Reply {
  uint64_t number;
  char error[248];
};

}  // namespace

Channel::Channel() : in_(fdopen(dup(STDIN_FILENO), "r")), out_(fdopen(dup(STDIN_FILENO), "w")) {
  if (in_ == nullptr || out_ == nullptr) throw Disconnected();
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);  // A stray getchar() must not eat a request.
  std::signal(SIGPIPE, SIG_IGN);
}

void Channel::send_bytes(std::span<const std::byte> bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, out_) != 1) throw Disconnected();
}

void Channel::receive_bytes(std::span<std::byte> bytes) {
  flush();
  if (!bytes.empty() && std::fread(bytes.data(), bytes.size(), 1, in_) != 1) throw Disconnected();
}

void Channel::send_text(std::string_view text) {
  text = text.substr(0, UINT16_MAX);
  send(static_cast<uint16_t>(text.size()));
  send_bytes(std::as_bytes(std::span(text)));
}

std::string Channel::receive_text() {
  std::string text(receive<uint16_t>(), '\0');
  receive_bytes(std::as_writable_bytes(std::span(text)));
  return text;
}

void Channel::flush() {
  if (std::fflush(out_) != 0) throw Disconnected();
}

void Channel::reply(uint64_t number, const std::string &error) {
  Reply message{number, {}};
  error.copy(message.error, sizeof message.error);
  send(message);
  flush();
}

uint64_t Channel::await_reply() {
  const auto message = receive<Reply>();
  if (message.error[0] == '\0') return message.number;
  throw RemoteError({message.error, strnlen(message.error, sizeof message.error)});
}

}  // namespace cudalabs::grading
