// Cuts PTX into words, strings and single marks.
#pragma once

#include "simulator/ptx/syntax.h"

namespace cudalabs::sim {

class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  bool at_end() const { return next_.empty(); }
  std::string_view peek() const { return next_; }
  bool at_number() const { return !at_end() && next_[0] >= '0' && next_[0] <= '9'; }
  bool at_directive() const { return next_.starts_with('.'); }

  // These throw Unsupported if the text does not go on as they expect.
  std::string_view take();
  std::string_view take_word();
  Operand take_number();
  uint64_t take_integer(uint64_t limit = UINT32_MAX);
  void expect(std::string_view token);
  void skip_past(std::string_view token);
  [[noreturn]] void refuse() const;

  bool take_if(std::string_view token);

 private:
  void advance();
  void skip_blanks_and_comments();

  std::string_view next_, rest_;
};

}  // namespace cudalabs::sim
