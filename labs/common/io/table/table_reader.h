// Values from text: a plain list, or a table as people and spreadsheets save it.
#pragma once

#include <deque>
#include <span>

#include "common/io/table/plain_lines.h"
#include "common/io/table/table_layout.h"
#include "common/io/value_reader.h"

namespace cudalabs {

// `Value` is one of these:
// - int64_t or double.
// - long double, which holds either of those, and any uint64_t, exactly.
// - std::string_view, for words.
//
// With several columns picked, the values come row by row.
template <class Value>
class TableReader {
 public:
  // The buffer must be as read_layout left it.
  TableReader(LineBuffer buffer, TableLayout layout, TableOptions options);
  TableReader(const TableReader &) = delete;

  // The next batch of values, which is valid until the next call. It is empty at the end.
  std::span<const Value> next();
  // For a file that is paired with another: the indexes in the batch that stand for missing values.
  // With several columns picked, only the index of the row's first value is listed.
  std::span<const size_t> gaps() const { return gaps_; }
  std::span<const LongInteger> long_integers() const { return long_integers_; }
  BlankLines blank_lines() const { return blank_lines_; }

  std::string place(size_t index) const;
  FileShape shape() const { return {{rows_, row_length_}}; }

 private:
  // Each reads from the start of `lines`, and returns the length of what it has read.
  size_t read_plain_lines(std::string_view lines);
  size_t read_record(std::string_view lines);
  bool read_start_of_long_line();
  char plain_mark() const;
  const char *find_last_row(std::string_view lines) const;

  BadInput in_doubt(std::string_view cause) const;
  void skip_empty_record(std::string_view text);
  void settle_blank_lines();
  void finish();
  void take_every_cell();
  void take_picked_cells();
  bool skip_if_missing(size_t column);
  void keep_gap();
  void add_row(size_t values);
  void check_row_length(size_t cells) const;
  Value parse(const Cell &cell, size_t column);
  size_t current_line() const { return batch_line_ + line_count_; }
  std::string location_of(size_t line, size_t column) const;

  LineBuffer buffer_;
  TableLayout layout_;
  TableOptions options_;
  PlainLines<Value> plain_;
  Record record_;
  const char *last_row_ = nullptr;  // Where the buffer's last row starts.
  bool is_at_end_ = false;          // If so, that row is the file's last.

  // The current batch. These two vectors have room for all that the buffer holds. Only their first
  // value_count_ and line_count_ entries are in use.
  std::vector<Value> values_;
  std::vector<size_t> line_ends_;  // How many values there are up to the end of each line.
  size_t value_count_ = 0;
  size_t line_count_ = 0;
  size_t batch_line_;               // The line number at which the batch starts.
  size_t values_before_batch_ = 0;  // Earlier values of that line, if it is read in pieces.
  std::vector<size_t> gaps_;
  std::vector<LongInteger> long_integers_;
  std::deque<std::string> unescaped_;  // Words that had "" in them, and so had to be copied.

  size_t rows_ = 0;
  size_t row_length_;
  size_t empty_cells_ = 0, marked_cells_ = 0;
  std::string first_mark_;
  BlankLines blank_lines_;
  uint64_t values_above_ = 0;        // The number of values before this batch.
  uint64_t values_above_blank_ = 0;  // The number of values before the latest blank line.
  size_t empty_row_line_ = 0;        // The first line that had only delimiters.
  char decimal_mark_ = 0;            // The first decimal mark in the file.
};

}  // namespace cudalabs
