#include "common/io/table_reader.h"

#include <algorithm>
#include <utility>

#include "common/errors.h"
#include "common/io/number.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

// Each reads a number in its plainest form and returns its end, or else null. A \n lies ahead.
const char *scan_plain(const char *at, const char * /*end*/, int64_t &value) {
  constexpr int safe_digits = 18;
  const bool negative = *at == '-';
  const char *first = at += negative ? 1 : 0;
  uint64_t magnitude = 0;
  for (; is_digit(*at); ++at) magnitude = magnitude * 10 + (*at - '0');
  value = static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
  return at == first || at - first > safe_digits ? nullptr : at;
}

const char *scan_plain(const char *at, const char *end, double &value) {
  const auto [stop, error] = std::from_chars(at, end, value);
  return error == std::errc() ? stop : nullptr;
}

}  // namespace

template <class Number>
TableReader<Number>::TableReader(InputFile file, const TableOptions &options)
    : buffer_(std::move(file)),
      layout_(read_layout(buffer_, options)),
      batch_line_(layout_.first_line),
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
  // Where a comma may be a decimal mark, a real number needs the closer look of read_record.
  const bool may_be_plain =
      layout_.picked.empty() && (std::integral<Number> || layout_.delimiter != ';');
  values_.clear();
  while (true) {
    batch_line_ += values_up_to_line_.size();
    values_up_to_line_.clear();
    std::string_view lines = buffer_.lines();
    while (!lines.empty()) {
      const size_t line = current_line();
      const size_t before = values_.size();
      size_t length = may_be_plain ? read_plain_line(lines) : 0;
      if (length == 0) length = read_record(lines);
      if (length == 0) break;
      lines.remove_prefix(length);
      add_row(line, values_.size() - before);
    }
    buffer_.consume(buffer_.lines().size() - lines.size());
    if (!values_.empty()) return Batch(std::span<const Number>(values_));
    if (buffer_.extend()) continue;
    finish(!lines.empty());
    return std::nullopt;
  }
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
  if (rows_as_comments_ > 0) {
    print_warning(concat(name, ": skipped ", count_of(rows_as_comments_, "comment"),
                         " shaped like a row; --no-comments reads such lines"));
  }
}

// The common line, of plain numbers and single delimiters, without splitting it into cells first.
template <class Number>
size_t TableReader<Number>::read_plain_line(std::string_view lines) {
  const size_t before = values_.size();
  Number value = 0;
  for (const char *at = lines.begin(); (at = scan_plain(at, lines.end(), value)) != nullptr;) {
    values_.push_back(value);
    if (*at == '\r') ++at;
    if (*at == '\n') {
      values_up_to_line_.push_back(values_.size());
      return at + 1 - lines.begin();
    }
    if (*at != layout_.delimiter || layout_.names.size() == 1) break;
    for (++at; *at == ' ';) ++at;
  }
  values_.resize(before);
  return 0;
}

template <class Number>
size_t TableReader<Number>::read_record(std::string_view lines) {
  const bool is_list = layout_.picked.empty() && layout_.delimiter == ' ';
  const size_t length =
      split_record(lines, {is_list ? ',' : layout_.delimiter, has_comments_}, cells_);
  if (length == 0) return 0;
  if (cells_.empty()) {
    notice_skipped(lines.substr(0, length));
  } else if (layout_.picked.empty()) {
    refuse_thousands(lines.substr(0, length));
    take_every_cell();
  } else {
    take_picked_cells();
  }
  const auto line_count = std::ranges::count(lines.substr(0, length), '\n');
  values_up_to_line_.insert(values_up_to_line_.end(), line_count, values_.size());
  return length;
}

template <class Number>
void TableReader<Number>::notice_skipped(std::string_view record) {
  const bool has_delimiter =
      !is_blank(layout_.delimiter) && record.find(layout_.delimiter) != std::string_view::npos;
  if (!trim(record).starts_with('#')) {
    if (has_delimiter && empty_row_line_ == 0) empty_row_line_ = current_line();
  } else if (!layout_.picked.empty() && !is_blank(record[1])) {
    split_record(record, {layout_.delimiter, false}, cells_);
    const size_t column = std::ranges::max(layout_.picked);
    if (column < cells_.size() && is_number(cells_[column].text)) ++rows_as_comments_;
  }
}

// In "1,000 2,000", blanks part the values already, so the commas may be something else. A list
// may mix its separators, though, so there it takes a leading zero to raise the doubt.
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
      values_.push_back(parse(cells_[column].text, column));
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
  for (const size_t column : layout_.picked) values_.push_back(parse(cells_[column].text, column));
}

template <class Number>
void TableReader<Number>::skip_empty_cell(size_t column) {
  if (refuses_empty_cells_) throw BadInput(place_of(current_line(), column), ": the cell is empty");
  ++empty_cells_;
}

template <class Number>
void TableReader<Number>::add_row(size_t line, size_t values) {
  if (values == 0) return;
  if (is_matrix_ && empty_row_line_ != 0)
    throw BadInput(place_of(empty_row_line_, 0), ": the cell is empty");
  if (row_length_ == 0) row_length_ = values;
  if (is_matrix_ && values != row_length_) {
    throw BadInput(buffer_.name(), ": line ", line, ": the row has ", count_of(values, "value"),
                   ", but the ", rows_ == 0 ? "header has " : "first row has ", row_length_);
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
  const auto error = [&](const char *cause) {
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
  if (parsed == Parsed::fraction)
    throw error(is_matrix_ ? "is not an integer" : "is not an integer; real numbers need --range");
  if (parsed == Parsed::too_large) throw error("is out of range");
  return value;
}

template <class Number>
std::string TableReader<Number>::place(size_t index) const {
  const auto line = std::ranges::upper_bound(values_up_to_line_, index);
  const size_t nth = index - (line == values_up_to_line_.begin() ? 0 : line[-1]);
  return place_of(batch_line_ + (line - values_up_to_line_.begin()),
                  layout_.picked.empty() ? nth : layout_.picked[nth]);
}

template <class Number>
std::string TableReader<Number>::place_of(size_t line, size_t column) const {
  return concat(buffer_.name(), ": line ", line, layout_.picked.empty() ? ", value " : ", column ",
                column + 1);
}

template class TableReader<int64_t>;
template class TableReader<double>;

}  // namespace cudalabs
