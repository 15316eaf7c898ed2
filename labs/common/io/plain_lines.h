// The fast path of the table reader: lines with nothing unusual in them, read without splitting.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/io/text.h"

namespace cudalabs {

// It never decides anything: at the first line that is not plain it stops, and the careful path
// reads that one.
template <class Number>
class PlainLines {
 public:
  // With no `picked` columns, every cell is a value.
  PlainLines(char delimiter, const std::vector<size_t> &picked)
      : delimiter_(delimiter), picks_(picked.size()) {
    for (size_t i = 0; i < picked.size(); ++i) {
      if (picked[i] >= max_columns || place_of_[picked[i]] != 0) usable_ = false;
      if (usable_) place_of_[picked[i]] = 1 + i;
      last_picked_ = std::max(last_picked_, picked[i]);
    }
    for (const char special : {delimiter, '\n', '\r', '"', '#', delimiter == ' ' ? '\t' : '\n'}) {
      ends_text_[static_cast<uint8_t>(special)] = true;
    }
  }

  struct Cursor {
    const char *text;
    Number *values;  // With room for every value up to the end of the text.
    size_t
        *line_ends;  // Gets, for each line, how many values lie between `first_value` and its end.
    const Number *first_value;
  };

  // Lines must have `cells` cells, unless that is 0. The text ends with \n.
  Cursor read(Cursor at, const char *end, size_t cells, char decimal_mark) const {
    while (usable_ && at.text < end) {
      size_t count = 0;
      const char *next = picks_ == 0
                             ? read_line<false>(at.text, end, at.values, count, decimal_mark)
                             : read_line<true>(at.text, end, at.values, count, decimal_mark);
      if (next == nullptr || (cells != 0 && count != cells) || count <= last_picked_) break;
      at.text = next;
      at.values += picks_ == 0 ? count : picks_;
      *at.line_ends++ = at.values - at.first_value;
    }
    return at;
  }

 private:
  static constexpr size_t max_columns = 1024;

  // These return where they stopped, or null if the text is not plain.
  template <bool Picking>
  const char *read_line(const char *at, const char *end, Number *values, size_t &cells,
                        char mark) const {
    while (true) {
      while (*at == ' ') ++at;
      if (!Picking && cells > 0 && *at == '\n') return at + 1;  // After a last delimiter.
      if (!Picking) {
        at = scan(at, end, values[cells], mark);
      } else if (cells < max_columns && place_of_[cells] != 0) {
        at = scan(at, end, values[place_of_[cells] - 1], mark);
      } else {
        at = skip_text(at);
      }
      ++cells;
      if (at == nullptr) return nullptr;
      if (*at == '\n') return at + 1;
      if (*at != delimiter_) return at[0] == '\r' && at[1] == '\n' ? at + 2 : nullptr;
      ++at;
    }
  }

  const char *skip_text(const char *at) const {
    const char *start = at;
    if (*at == '"') {
      for (++at; *at != '"'; ++at) {
        if (*at == '\n') return nullptr;
      }
      return at + 1;
    }
    while (!ends_text_[static_cast<uint8_t>(*at)]) ++at;
    return at == start && delimiter_ == ' ' ? nullptr : at;
  }

  static const char *append_digits(const char *at, uint64_t &digits) {
    for (; is_digit(*at); ++at) digits = digits * 10 + (*at - '0');
    return at;
  }

  static const char *scan(const char *at, const char * /*end*/, int64_t &value, char /*mark*/) {
    constexpr int safe_digits = 18;
    const bool negative = *at == '-';
    const char *first = at + (negative ? 1 : 0);
    uint64_t digits = 0;
    at = append_digits(first, digits);
    value = static_cast<int64_t>(negative ? 0 - digits : digits);
    return at == first || at - first > safe_digits ? nullptr : at;
  }

  // Up to 15 digits and their power of ten are both exact in a double, so one division rounds
  // right.
  static const char *scan(const char *start, const char *end, double &value, char mark) {
    static constexpr double tens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    static constexpr double signs[] = {1, -1};
    const size_t minus = *start == '-' ? 1 : 0;
    uint64_t digits = 0;
    const char *point = append_digits(start + minus, digits);
    const char *at = *point == mark ? append_digits(point + 1, digits) : point;
    const ptrdiff_t whole = point - (start + minus);
    const ptrdiff_t decimals = at == point ? 0 : at - point - 1;
    if (whole > 0 && whole + decimals <= 15 && (*at | 0x20) != 'e') {
      value = signs[minus] * static_cast<double>(static_cast<int64_t>(digits)) / tens[decimals];
      return at;
    }
    if (mark != '.') return nullptr;
    const auto [stop, error] = std::from_chars(start, end, value);
    return error == std::errc() ? stop : nullptr;
  }

  char delimiter_;
  size_t picks_;
  size_t last_picked_ = 0;
  bool usable_ = true;
  std::array<uint8_t, max_columns> place_of_{};  // 1 + the column's place among the picks, or 0.
  std::array<bool, 256> ends_text_{};
};

}  // namespace cudalabs
