#include "common/io/table_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/errors.h"
#include "common/io/number.h"
#include "common/io/text.h"

namespace cudalabs {

template <>
std::string_view TableReader<std::string_view>::parse(const Cell &cell, size_t /*column*/) {
  const bool is_escaped = cell.quoted && cell.text.find('"') != std::string_view::npos;
  return is_escaped ? std::string_view(unescaped_.emplace_back(cell.unescaped())) : cell.text;
}

template <class Value>
TableReader<Value>::TableReader(LineBuffer buffer, TableLayout layout, TableOptions options)
    : buffer_(std::move(buffer)),
      layout_(std::move(layout)),
      options_(std::move(options)),
      plain_(layout_.dialect.delimiter, layout_.picked, options_.missing,
             options_.keeps_long_integers),
      batch_line_(layout_.first_line),
      row_length_(layout_.picked.empty() && layout_.width > 1 ? layout_.width : 0) {}

template <class Value>
std::span<const Value> TableReader<Value>::next() {
  while (true) {
    values_before_batch_ = line_count_ == 0 ? values_before_batch_ + value_count_ : 0;
    value_count_ = 0;
    gaps_.clear();
    long_integers_.clear();
    unescaped_.clear();
    batch_line_ += std::exchange(line_count_, 0);
    if (read_start_of_long_line()) return {values_.data(), value_count_};
    std::string_view lines = buffer_.lines();
    // A value takes at least two bytes, but a gap only one. Of picked columns, a whole row takes
    // two.
    const size_t most_in_two_bytes =
        std::max<size_t>(layout_.picked.size(), options_.is_paired ? 2 : 1);
    values_.resize(std::max(values_.size(), (lines.size() / 2 + 2) * most_in_two_bytes));
    const size_t most_lines =
        lines.size() > (1 << 20) ? std::ranges::count(lines, '\n') : lines.size();
    line_ends_.resize(std::max(line_ends_.size(), most_lines));
    // A row of totals comes last, so the last line gets the careful path.
    const size_t careful = layout_.picked.empty() || lines.empty()
                               ? 0
                               : lines.size() - (lines.rfind('\n', lines.size() - 2) + 1);
    for (size_t length = 1; length > 0 && !lines.empty(); lines.remove_prefix(length)) {
      length = read_plain_lines(lines.substr(0, lines.size() - std::min(careful, lines.size())));
      if (length == 0) length = read_record(lines);
    }
    buffer_.consume(buffer_.lines().size() - lines.size());
    if (value_count_ > 0) return {values_.data(), value_count_};
    if (lines.size() <= longest_quote && buffer_.extend()) continue;
    if (!lines.empty()) throw never_closed(buffer_.name(), current_line());
    finish();
    return {};
  }
}

// A list may be one enormous line. In pieces, its values stay in the cache.
template <class Value>
bool TableReader<Value>::read_start_of_long_line() {
  constexpr size_t piece = 64 << 10;
  const std::string_view lines = buffer_.lines();
  const bool is_list = !options_.is_matrix && layout_.names.empty() && layout_.picked.empty();
  if (!is_list || lines.size() < 2 * piece || lines.substr(0, 2 * piece).find('\n') != lines.npos)
    return false;
  values_.resize(std::max(values_.size(), piece));
  const auto end =
      plain_.read_start_of_line({lines.begin(), values_.data()}, piece, lines.end(), plain_mark());
  value_count_ = end.values - values_.data();
  buffer_.consume(end.text - lines.begin());
  return value_count_ > 0;
}

// Between semicolons, the first decimal mark needs the careful path, which remembers it.
template <class Value>
char TableReader<Value>::plain_mark() const {
  const bool is_known =
      layout_.dialect.delimiter == ';' || (layout_.dialect.delimiter == '\t' && decimal_mark_ != 0);
  return is_known ? decimal_mark_ : '.';
}

template <class Value>
void TableReader<Value>::finish() {
  const std::string &name = buffer_.name();
  if (rows_ == 0 && empty_cells_ > 0 && marked_cells_ == 0 && layout_.names.empty() &&
      !layout_.picked.empty()) {
    throw BadInput(name, ": no row has a value in column ", std::ranges::max(layout_.picked) + 1);
  }
  if (empty_cells_ > 0)
    print_note(concat(name, ": skipped ", count_of(empty_cells_, "empty cell")));
  if (marked_cells_ > 0) {
    print_note(concat(name, ": skipped ", count_of(marked_cells_, "missing value"), ", such as ",
                      in_quotes(first_mark_)));
  }
  if (total_row_line_ > 0)
    print_warning(concat(name, ": line ", total_row_line_,
                         " looks like a row of totals, and was counted as data"));
  if (rows_as_comments_ > 0) {
    print_warning(concat(name, ": skipped ", count_of(rows_as_comments_, "comment"),
                         " shaped like a row; --no-comments reads such lines"));
  }
}

template <class Value>
size_t TableReader<Value>::read_plain_lines(std::string_view lines) {
  if (options_.is_matrix && (rows_ == 0 || empty_row_line_ != 0)) return 0;
  const size_t cells = options_.is_matrix && layout_.picked.empty() ? row_length_ : layout_.width;
  const auto end =
      plain_.read({lines.begin(), &values_[value_count_], &line_ends_[line_count_], values_.data()},
                  lines.end(), cells, plain_mark());
  const size_t line_count = end.line_ends - line_ends_.data();
  if (row_length_ == 0 && line_count > line_count_)
    row_length_ = line_ends_[line_count_] - value_count_;
  rows_ += line_count - std::exchange(line_count_, line_count);
  value_count_ = end.values - values_.data();
  return end.text - lines.begin();
}

template <class Value>
size_t TableReader<Value>::read_record(std::string_view lines) {
  Dialect dialect = layout_.dialect;
  if (layout_.picked.empty() && dialect.delimiter == ' ') dialect = {',', dialect.comments};
  const size_t length = split_record(lines, dialect, cells_);
  if (length == 0) return 0;
  const size_t before = value_count_;
  if (cells_.empty()) {
    notice_skipped(lines.substr(0, length));
  } else if (layout_.picked.empty()) {
    refuse_thousands(lines.substr(0, length));
    take_every_cell();
  } else {
    take_picked_cells();
  }
  add_row(value_count_ - before);
  for (auto n = std::ranges::count(lines.substr(0, length), '\n'); n > 0; --n)
    line_ends_[line_count_++] = value_count_;
  return length;
}

template <class Value>
void TableReader<Value>::notice_skipped(std::string_view record) {
  const char delimiter = layout_.dialect.delimiter;
  if (const std::string_view text = trim(record); text.starts_with('#')) {
    // With its # or without, would it be a row?
    split_record(text.substr(1), {delimiter, Comments::none}, cells_);
    const size_t column = layout_.picked.empty() ? 0 : std::ranges::max(layout_.picked);
    if (column >= cells_.size()) return;
    const bool is_row = layout_.holds_words ? cells_.size() >= layout_.width &&
                                                  (layout_.width > 1 || !is_blank(text[1]))
                                            : is_number(cells_[column].text);
    if (is_row) ++rows_as_comments_;
    return;
  }
  // A blank line is no row. One of bare delimiters is, and so is pandas' "" for one empty cell.
  const bool has_delimiter = delimiter != ' ' && record.find(delimiter) != record.npos;
  if (!has_delimiter && record.find('"') == record.npos) return;
  if (!options_.is_matrix && (!layout_.picked.empty() || !has_delimiter)) {
    ++empty_cells_;
    keep_gap();
  } else if (rows_ > 0 && empty_row_line_ == 0 && !is_blank(delimiter)) {
    empty_row_line_ = current_line();
  }
}

// In "1,000 2,000", blanks part the values already, so the commas may be something else. A list
// may mix its separators, though, so there it takes a leading zero to make it ambiguous.
template <class Value>
void TableReader<Value>::refuse_thousands(std::string_view record) {
  if (cells_.size() < 2 || (layout_.dialect.delimiter != ',' && layout_.dialect.delimiter != ' '))
    return;
  std::vector<Cell> words;
  split_record(record, {' '}, words);
  for (size_t i = 0; i < words.size() && words.size() > 1; ++i) {
    const bool is_suspect =
        options_.is_matrix || words[i].text.find(",0") != std::string_view::npos;
    if (is_suspect && may_group_thousands(words[i].text, ',')) {
      throw BadInput(place_of(current_line(), i), ": ", in_quotes(words[i].text),
                     " could be one number with a thousands separator, or several");
    }
  }
}

template <class Value>
void TableReader<Value>::take_every_cell() {
  const bool is_list = layout_.names.empty() && layout_.dialect.delimiter != ';';
  if (is_list || layout_.dialect.delimiter == ' ') split_at_blanks(cells_);
  check_row_length(cells_.size());
  for (size_t column = 0; column < cells_.size(); ++column) {
    if (skip_if_missing(column)) {
      keep_gap();
    } else {
      values_[value_count_++] = parse(cells_[column], column);
    }
  }
}

template <class Value>
void TableReader<Value>::take_picked_cells() {
  check_row_length(cells_.size());
  bool lacks_any = false;
  for (const size_t column : layout_.picked) lacks_any |= skip_if_missing(column);
  if (lacks_any) return keep_gap();
  for (const char *label : {"total", "totals", "grand total", "sum"}) {
    if (cells_[0].text.size() != std::strlen(label) || !equal_ignoring_case(cells_[0].text, label))
      continue;
    total_row_line_ = current_line();
  }
  for (const size_t column : layout_.picked)
    values_[value_count_++] = parse(cells_[column], column);
}

template <class Value>
bool TableReader<Value>::skip_if_missing(size_t column) {
  const std::string_view text = column < cells_.size() ? cells_[column].text : "";
  if (!text.empty() && !options_.missing.has(text)) return false;
  // Among real numbers, NaN is one of them, and is reported apart.
  if (double real = 0; std::same_as<Value, double> && parse_number(text, real) == Parsed::ok) {
    if (std::isnan(real)) return false;
  }
  if (options_.is_matrix) {
    throw BadInput(place_of(current_line(), column), ": ",
                   text.empty() ? "the cell is empty" : in_quotes(text) + " marks a missing value");
  }
  ++(text.empty() ? empty_cells_ : marked_cells_);
  if (first_mark_.empty()) first_mark_ = text;
  return true;
}

template <class Value>
void TableReader<Value>::keep_gap() {
  if (!options_.is_paired) return;
  gaps_.push_back(value_count_);
  value_count_ += std::max<size_t>(layout_.picked.size(), 1);
}

template <class Value>
void TableReader<Value>::add_row(size_t values) {
  if (values == 0) return;
  if (options_.is_matrix && empty_row_line_ != 0)
    throw BadInput(place_of(empty_row_line_, 0), ": the cell is empty");
  if (row_length_ == 0) row_length_ = values;
  if (options_.is_matrix && values != row_length_) {
    throw BadInput(buffer_.name(), ": line ", current_line(), ": the row has ",
                   count_of(values, "value"), ", but the ",
                   rows_ == 0 ? "header has " : "first row has ", row_length_);
  }
  ++rows_;
}

// A row may end in empty cells. But between blanks, there is no telling which cell is missing.
template <class Value>
void TableReader<Value>::check_row_length(size_t cells) const {
  const size_t columns = layout_.width;
  if (columns == 0 || cells == 0 || cells == columns) return;
  if (cells < columns && layout_.dialect.delimiter != ' ') return;
  const std::string rule = !layout_.names.empty()
                               ? "the header names " + count_of(columns, "column")
                           : columns > 1 ? concat("the first row has ", columns)
                                         : "no --column is picked";
  throw BadInput(buffer_.name(), ": line ", current_line(), ": has ", count_of(cells, "cell"),
                 ", but ", rule, columns == 1 ? "; see --delimiter" : "");
}

template <class Value>
Value TableReader<Value>::parse(const Cell &cell, size_t column) {
  const std::string_view text = cell.text;
  const auto error = [&](std::string_view cause) {
    return BadInput(place_of(current_line(), column), ": ", in_quotes(text), " ", cause,
                    options_.takes_words ? "; --text takes the column as words" : "");
  };
  Value value = 0;
  const Parsed parsed = parse_number(text, value);
  if (parsed == Parsed::not_a_number)
    throw error(std::integral<Value> ? "is not an integer" : "is not a number");
  const auto mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (mark != text.end()) {
    // Where semicolons part the cells, a point may group thousands; elsewhere a comma may.
    const bool suspect = layout_.dialect.delimiter == ';'
                             ? *mark == '.' && !std::same_as<Value, double>
                             : *mark == ',';
    if (suspect && decimal_mark_ != *mark && may_group_thousands(text, *mark))
      throw error("could have a decimal mark or a thousands separator; write it without one");
    if (decimal_mark_ == 0) decimal_mark_ = *mark;
    if (decimal_mark_ != *mark) throw error("has another decimal mark than the numbers before it");
  }
  if (parsed == Parsed::fraction)
    throw error(concat("is not an integer", options_.fraction_advice));
  if (parsed == Parsed::too_large) throw error("is out of range");
  if (parsed == Parsed::too_precise) throw error("has more digits than a double");
  if (const auto exact = options_.keeps_long_integers ? long_integer(text, value) : std::nullopt)
    long_integers_.push_back({value_count_, *exact});
  return value;
}

template <class Value>
std::string TableReader<Value>::place(size_t index) const {
  const auto line = std::upper_bound(line_ends_.begin(), line_ends_.begin() + line_count_, index);
  const size_t nth = index - (line == line_ends_.begin() ? 0 : line[-1]);
  return place_of(batch_line_ + (line - line_ends_.begin()),
                  layout_.picked.empty() ? nth : layout_.picked[nth]);
}

template <class Value>
std::string TableReader<Value>::place_of(size_t line, size_t column) const {
  return concat(buffer_.name(), ": line ", line, layout_.picked.empty() ? ", value " : ", column ",
                column + 1 + (line == batch_line_ ? values_before_batch_ : 0));
}

template class TableReader<int64_t>;
template class TableReader<double>;
template class TableReader<long double>;
template class TableReader<std::string_view>;

}  // namespace cudalabs
