// Numbers from text: a plain list, or a table as people and spreadsheets save it.
#pragma once

#include "common/io/record.h"
#include "common/io/table_layout.h"
#include "common/io/value_reader.h"

namespace cudalabs {

// `Number` is int64_t or double. With several columns picked, a row's values come side by side.
template <class Number>
class TableReader : public ValueReader {
 public:
  TableReader(InputFile file, const TableOptions &options);

  std::optional<Batch> next() override;
  std::string place(size_t index) const override;
  Shape shape() const override { return {{rows_, row_length_}}; }
  bool is_text() const override { return true; }

 private:
  // Each reads the record that starts `lines`, and returns its length, or 0 if it cannot.
  size_t read_plain_line(std::string_view lines);
  size_t read_record(std::string_view lines);

  void notice_skipped(std::string_view record);
  void refuse_thousands(std::string_view record);
  void finish(bool quote_is_open);
  void take_every_cell();
  void take_picked_cells();
  void skip_empty_cell(size_t column);
  void add_row(size_t line, size_t values);
  void check_row_length(size_t cells) const;
  Number parse(std::string_view text, size_t column);
  size_t current_line() const { return batch_line_ + values_up_to_line_.size(); }
  std::string place_of(size_t line, size_t column) const;

  LineBuffer buffer_;
  TableLayout layout_;
  std::vector<Cell> cells_;
  std::vector<Number> values_;
  size_t batch_line_;                      // The number of the batch's first line.
  std::vector<size_t> values_up_to_line_;  // For each line of the batch that has been read.
  bool has_comments_;
  bool is_matrix_;
  bool refuses_empty_cells_;
  size_t rows_ = 0;
  size_t row_length_;
  size_t empty_cells_ = 0;
  size_t rows_as_comments_ = 0;
  size_t empty_row_line_ = 0;  // The first that had delimiters and nothing else.
  char decimal_mark_ = 0;      // The first one that was seen.
};

}  // namespace cudalabs
