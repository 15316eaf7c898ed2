// The connection between the examiner and the student's process: a socket that each has as its
// standard input. Nothing that the student's process prints is ever part of it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>

namespace cudalabs::grading {

// The other process has closed the connection.
struct Disconnected : std::runtime_error {
  Disconnected() : std::runtime_error("the other process has ended") {}
};

// The student's process has reported an error, such as one of CUDA's.
struct RemoteError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The submission may be right or wrong, but this is no way to find out.
struct CannotJudge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Channel {
 public:
  Channel();  // Takes standard input over.

  // What is sent is gathered, and goes out no later than the next receive or flush.
  void send_bytes(std::span<const std::byte> bytes);
  void receive_bytes(std::span<std::byte> bytes);
  void send_text(std::string_view text);  // Up to 64 KiB of it.
  std::string receive_text();
  void flush();

  template <class Plain>
  void send(const Plain &value) {
    send_bytes(std::as_bytes(std::span(&value, 1)));
  }
  template <class Plain>
  Plain receive() {
    Plain value{};
    receive_bytes(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  // The student's process says only this: a number, or else what went wrong.
  void reply(uint64_t number, const std::string &error = "");
  uint64_t await_reply();  // Throws RemoteError.

 private:
  std::FILE *in_;
  std::FILE *out_;
};

}  // namespace cudalabs::grading
