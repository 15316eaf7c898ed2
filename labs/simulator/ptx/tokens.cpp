#include "simulator/ptx/tokens.h"

#include <bit>
#include <charconv>

namespace cudalabs::sim {
namespace {

bool is_in_word(char letter) {
  const char lower = letter | 0x20;
  return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' ||
         letter == '$' || letter == '%' || letter == '.';
}

// An opcode keeps its modifiers, as in ld.L1::no_allocate.u32. A directive ends at the next dot.
size_t word_length(std::string_view text) {
  size_t length = 1;
  while (length < text.size()) {
    if (text[length] == ':' && text.substr(length).starts_with("::")) {
      length += 2;
    } else if (is_in_word(text[length]) && (text[length] != '.' || text[0] != '.')) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

size_t length_through(std::string_view text, std::string_view end, size_t start) {
  const size_t found = text.find(end, start);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

}  // namespace

void Tokens::skip_blanks_and_comments() {
  while (!rest_.empty()) {
    if (static_cast<unsigned char>(rest_[0]) <= ' ') {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//") || rest_.starts_with("/*")) {
      rest_.remove_prefix(length_through(rest_, rest_[1] == '/' ? "\n" : "*/", 2));
    } else {
      return;
    }
  }
}

void Tokens::advance() {
  skip_blanks_and_comments();
  size_t length = rest_.empty() ? 0 : 1;
  if (length > 0 && rest_[0] == '"') length = length_through(rest_, "\"", 1);
  if (length > 0 && is_in_word(rest_[0])) length = word_length(rest_);
  next_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

void Tokens::refuse() const {
  if (at_end()) throw Unsupported("PTX that ends too soon");
  const std::string_view line = rest_.substr(0, std::min<size_t>(rest_.find('\n'), 60));
  throw Unsupported(concat("the PTX `", next_.substr(0, 60), line, "`"));
}

std::string_view Tokens::take() {
  if (at_end()) refuse();
  const std::string_view token = next_;
  advance();
  return token;
}

bool Tokens::take_if(std::string_view token) {
  if (next_ != token) return false;
  advance();
  return true;
}

std::string_view Tokens::take_word() {
  if (at_end() || !is_in_word(next_[0])) refuse();
  return take();
}

void Tokens::expect(std::string_view token) {
  if (!take_if(token)) refuse();
}

void Tokens::skip_past(std::string_view token) {
  if (take_if(token)) return;
  if (rest_.find(token) == std::string_view::npos) refuse();
  rest_.remove_prefix(length_through(rest_, token, 0));
  advance();
}

Operand Tokens::take_number() {
  using enum Operand::Form;
  if (!at_number()) refuse();
  std::string_view digits = next_;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  Operand number{integer};
  const auto read = [&](size_t prefix, auto &value, auto... base) {
    const auto [end, error] =
        std::from_chars(digits.begin() + prefix, digits.end(), value, base...);
    if (error != std::errc() || end != digits.end()) refuse();
  };
  const char mark = digits.size() > 2 && digits[0] == '0' ? digits[1] | 0x20 : 0;
  if (mark == 'f' || mark == 'd' || mark == 'x' || mark == 'b') {
    if (mark == 'f' || mark == 'd') number.form = mark == 'f' ? single_float : double_float;
    read(2, number.value, mark == 'b' ? 2 : 16);
  } else if (digits.find('.') != std::string_view::npos) {
    double real = 0;
    read(0, real);
    number = {double_float, "", std::bit_cast<uint64_t>(real)};
  } else {
    read(0, number.value, digits[0] == '0' ? 8 : 10);
  }
  advance();
  return number;
}

uint64_t Tokens::take_integer(uint64_t limit) {
  const Operand number = take_number();
  if (number.form != Operand::Form::integer || number.value > limit) refuse();
  return number.value;
}

}  // namespace cudalabs::sim
