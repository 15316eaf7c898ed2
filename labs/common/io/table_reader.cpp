#include "common/io/table_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/errors.h"
#include "common/io/number.h"
#include "common/io/text.h"

namespace cudalabs {

template <class Number>
TableReader<Number>::TableReader(InputFile file, const TableOptions &options)
    : buffer_(std::move(file)),
      layout_(read_layout(buffer_, options)),
      plain_(layout_.delimiter, layout_.picked),
      batch_line_(layout_.first_line),
      fraction_advice_(options.fraction_advice),
      has_comments_(options.has_comments),
      is_matrix_(options.is_matrix),
      refuses_empty_cells_(options.is_matrix || options.is_paired),
      row_length_(layout_.names.size() > 1 ? layout_.names.size() : 0) {
  if (is_matrix_ && layout_.names.size() > 1 && layout_.names[0].empty()) {
    throw BadInput(buffer_.name(), ": its first column has no name, so it may hold row labels;",
                   " save the matrix without them");
  }
  if (!is_matrix_ && layout_.picked.empty() && layout_.names.size() > 1) {
    throw BadInput(buffer_.name(), ": has ", layout_.names.size(), " columns (",
                   printable(join(layout_.names, ", ")), "); pick one with --column");
  }
}

template <class Number>
std::optional<Batch> TableReader<Number>::next() {
  while (true) {
    values_before_batch_ = line_count_ == 0 ? values_before_batch_ + value_count_ : 0;
    value_count_ = 0;
    batch_line_ += std::exchange(line_count_, 0);
    if (read_start_of_long_line()) return batch();
    std::string_view lines = buffer_.lines();
    // A value takes at least two bytes, but the same column may be picked twice.
    values_.resize(
        std::max(values_.size(), lines.size() / (layout_.picked.size() > 1 ? 1 : 2) + 2));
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
    if (value_count_ > 0) return batch();
    if (buffer_.extend()) continue;
    finish(!lines.empty());
    return std::nullopt;
  }
}

// A list may be one enormous line. In pieces, its values stay in the cache.
template <class Number>
bool TableReader<Number>::read_start_of_long_line() {
  constexpr size_t piece = 64 << 10;
  const std::string_view lines = buffer_.lines();
  const bool is_list = !is_matrix_ && layout_.names.empty() && layout_.picked.empty();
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
template <class Number>
char TableReader<Number>::plain_mark() const {
  const bool is_known =
      layout_.delimiter == ';' || (layout_.delimiter == '\t' && decimal_mark_ != 0);
  return is_known ? decimal_mark_ : '.';
}

template <class Number>
void TableReader<Number>::finish(bool quote_is_open) {
  const std::string &name = buffer_.name();
  if (quote_is_open) throw BadInput(name, ": line ", current_line(), ": a quote is never closed");
  if (rows_ == 0 && empty_cells_ > 0 && layout_.names.empty() && !layout_.picked.empty()) {
    throw BadInput(name, ": no row has a value in column ", std::ranges::max(layout_.picked) + 1);
  }
  if (empty_cells_ > 0)
    print_note(concat(name, ": skipped ", count_of(empty_cells_, "empty cell")));
  if (total_row_line_ > 0)
    print_warning(concat(name, ": line ", total_row_line_,
                         " looks like a row of totals, and was counted as data"));
  if (rows_as_comments_ > 0) {
    print_warning(concat(name, ": skipped ", count_of(rows_as_comments_, "comment"),
                         " shaped like a row; --no-comments reads such lines"));
  }
}

template <class Number>
size_t TableReader<Number>::read_plain_lines(std::string_view lines) {
  if (is_matrix_ && (rows_ == 0 || empty_row_line_ != 0)) return 0;
  const auto end =
      plain_.read({lines.begin(), &values_[value_count_], &line_ends_[line_count_], values_.data()},
                  lines.end(), is_matrix_ ? row_length_ : layout_.names.size(), plain_mark());
  const size_t line_count = end.line_ends - line_ends_.data();
  if (row_length_ == 0 && line_count > line_count_)
    row_length_ = line_ends_[line_count_] - value_count_;
  rows_ += line_count - std::exchange(line_count_, line_count);
  value_count_ = end.values - values_.data();
  return end.text - lines.begin();
}

template <class Number>
size_t TableReader<Number>::read_record(std::string_view lines) {
  const bool is_list = layout_.picked.empty() && layout_.delimiter == ' ';
  const size_t length =
      split_record(lines, {is_list ? ',' : layout_.delimiter, has_comments_}, cells_);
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

template <class Number>
void TableReader<Number>::notice_skipped(std::string_view record) {
  const bool has_delimiter =
      !is_blank(layout_.delimiter) && record.find(layout_.delimiter) != std::string_view::npos;
  if (!trim(record).starts_with('#')) {
    if (has_delimiter && rows_ > 0 && empty_row_line_ == 0) empty_row_line_ = current_line();
  } else if (!layout_.picked.empty() && !is_blank(record[1])) {
    split_record(record, {layout_.delimiter, false}, cells_);
    const size_t column = std::ranges::max(layout_.picked);
    if (column < cells_.size() && is_number(cells_[column].text)) ++rows_as_comments_;
  }
}

// In "1,000 2,000", blanks part the values already, so the commas may be something else. A list
// may mix its separators, though, so there it takes a leading zero to make it ambiguous.
template <class Number>
void TableReader<Number>::refuse_thousands(std::string_view record) {
  if (cells_.size() < 2 || (layout_.delimiter != ',' && layout_.delimiter != ' ')) return;
  std::vector<Cell> words;
  split_record(record, {' '}, words);
  for (size_t i = 0; i < words.size() && words.size() > 1; ++i) {
    const bool is_suspect = is_matrix_ || words[i].text.find(",0") != std::string_view::npos;
    if (is_suspect && may_group_thousands(words[i].text, ',')) {
      throw BadInput(place_of(current_line(), i), ": ", in_quotes(words[i].text),
                     " could be one number with a thousands separator, or several");
    }
  }
}

template <class Number>
void TableReader<Number>::take_every_cell() {
  const bool is_list = layout_.names.empty() && layout_.delimiter != ';';
  if (is_list || layout_.delimiter == ' ') split_at_blanks(cells_);
  check_row_length(cells_.size());
  for (size_t column = 0; column < cells_.size(); ++column) {
    if (cells_[column].text.empty()) {
      skip_empty_cell(column);
    } else {
      values_[value_count_++] = parse(cells_[column].text, column);
    }
  }
}

template <class Number>
void TableReader<Number>::take_picked_cells() {
  check_row_length(cells_.size());
  const size_t empty_before = empty_cells_;
  for (const size_t column : layout_.picked) {
    if (column >= cells_.size() || cells_[column].text.empty()) skip_empty_cell(column);
  }
  if (empty_cells_ > empty_before) return;
  for (const char *label : {"total", "totals", "grand total", "sum"}) {
    if (cells_[0].text.size() != std::strlen(label) || !equal_ignoring_case(cells_[0].text, label))
      continue;
    total_row_line_ = current_line();
  }
  for (const size_t column : layout_.picked)
    values_[value_count_++] = parse(cells_[column].text, column);
}

template <class Number>
void TableReader<Number>::skip_empty_cell(size_t column) {
  if (refuses_empty_cells_) throw BadInput(place_of(current_line(), column), ": the cell is empty");
  ++empty_cells_;
}

template <class Number>
void TableReader<Number>::add_row(size_t values) {
  if (values == 0) return;
  if (is_matrix_ && empty_row_line_ != 0)
    throw BadInput(place_of(empty_row_line_, 0), ": the cell is empty");
  if (row_length_ == 0) row_length_ = values;
  if (is_matrix_ && values != row_length_) {
    throw BadInput(buffer_.name(), ": line ", current_line(), ": the row has ",
                   count_of(values, "value"), ", but the ",
                   rows_ == 0 ? "header has " : "first row has ", row_length_);
  }
  ++rows_;
}

// A row may end in empty cells. But between blanks, there is no telling which cell is missing.
template <class Number>
void TableReader<Number>::check_row_length(size_t cells) const {
  const size_t columns = layout_.names.size();
  if (columns == 0 || cells == 0 || cells == columns) return;
  if (cells < columns && layout_.delimiter != ' ') return;
  throw BadInput(buffer_.name(), ": line ", current_line(), ": has ", count_of(cells, "cell"),
                 ", but the header names ", count_of(columns, "column"));
}

template <class Number>
Number TableReader<Number>::parse(std::string_view text, size_t column) {
  const auto error = [&](std::string_view cause) {
    const size_t line = current_line();
    return BadInput(place_of(line, column), ": ", in_quotes(text), " ", cause);
  };
  Number value = 0;
  const Parsed parsed = parse_number(text, value);
  if (parsed == Parsed::not_a_number) {
    throw error(std::integral<Number> ? "is not an integer" : "is not a number");
  }
  const auto mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (mark != text.end()) {
    // Where semicolons part the cells, a point may group thousands; elsewhere a comma may.
    const bool suspect = layout_.delimiter == ';' ? *mark == '.' && std::integral<Number>
                                                  : *mark == ',' && decimal_mark_ != ',';
    if (suspect && may_group_thousands(text, *mark)) {
      throw error("could have a decimal mark or a thousands separator; write it without one");
    }
    if (decimal_mark_ == 0) decimal_mark_ = *mark;
    if (decimal_mark_ != *mark) throw error("has another decimal mark than the numbers before it");
  }
  if (parsed == Parsed::fraction) throw error(concat("is not an integer", fraction_advice_));
  if (parsed == Parsed::too_large) throw error("is out of range");
  return value;
}

template <class Number>
std::string TableReader<Number>::place(size_t index) const {
  const auto line = std::upper_bound(line_ends_.begin(), line_ends_.begin() + line_count_, index);
  const size_t nth = index - (line == line_ends_.begin() ? 0 : line[-1]);
  return place_of(batch_line_ + (line - line_ends_.begin()),
                  layout_.picked.empty() ? nth : layout_.picked[nth]);
}

template <class Number>
std::string TableReader<Number>::place_of(size_t line, size_t column) const {
  return concat(buffer_.name(), ": line ", line, layout_.picked.empty() ? ", value " : ", column ",
                column + 1 + (line == batch_line_ ? values_before_batch_ : 0));
}

template class TableReader<int64_t>;
template class TableReader<double>;

}  // namespace cudalabs
