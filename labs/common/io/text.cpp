#include "common/io/text.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cwctype>
#include <iostream>
#include <set>

#include "common/errors.h"
#include "common/io/progress.h"
#include "common/utf8.h"

namespace cudalabs {
namespace {

constexpr std::string_view no_break_space = "\xc2\xa0";

std::u32string lower_case(std::string_view text) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::u32string lowered;
  while (!text.empty()) {
    const Utf8Character character = decode_utf8(text);
    const wint_t code = character.code;
    lowered +=
        static_cast<char32_t>(unicode != nullptr ? towlower_l(code, unicode) : towlower(code));
    text.remove_prefix(character.length);
  }
  return lowered;
}

// A file that is read twice would say everything twice.
void print_once(const std::string &line) {
  static std::set<std::string> printed;
  Progress::erase();
  if (printed.insert(line).second) std::cerr << line;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  constexpr size_t longest_letter = 4;  // An enormous cell is not worth folding.
  if (std::max(a.size(), b.size()) > longest_letter * std::min(a.size(), b.size())) return false;
  return lower_case(a) == lower_case(b);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string> &parts, std::string_view separator) {
  std::string joined;
  for (const std::string &part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string count_of(size_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Utf8Character character = decode_utf8(text);
    for (const char byte : text.substr(0, character.length)) {
      if (character.valid && !is_control(character.code)) {
        shown += byte;
      } else {
        char escape[5];
        std::snprintf(escape, sizeof escape, "\\x%02x", static_cast<unsigned char>(byte));
        shown += escape;
      }
    }
    text.remove_prefix(character.length);
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr size_t longest = 60;
  return concat("'", printable(text.substr(0, longest)), text.size() > longest ? "...'" : "'");
}

void print_note(std::string_view message) { print_once(concat("note: ", message, "\n")); }

void print_warning(std::string_view message) { print_once(concat("warning: ", message, "\n")); }

}  // namespace cudalabs
