// A stream of numbers from a file of any format.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace cudalabs {

// The dimensions of an array.
struct FileShape {
  static constexpr uint64_t longest_record = 1 << 18;

  std::vector<uint64_t> lengths;
  bool fortran_order = false;  // The first index runs fastest, instead of the last.

  // How many values to read at a time. That is whole rows, unless a row exceeds longest_record.
  uint64_t batch_size() const;

  // As in "index [3, 4]", for the value that is stored at `position`.
  std::string index_text(uint64_t position) const;

  // As in "3 by 4".
  std::string text() const;
};

template <class... Types>
using SpanOfAny = std::variant<std::span<const Types>...>;

// Some values, in the type that the file has them in.
using Batch = SpanOfAny<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t, int64_t,
                        float, double>;

// An integer in text that a double would round, and its index in a batch.
struct LongInteger {
  size_t index;
  long double value;
};

// The blank lines in a single column that is paired with another file. The reader skips them, but
// they may have stood for missing values.
struct BlankLines {
  uint64_t among_values = 0, at_end = 0;
  uint64_t places = 0;  // A hash of where the blank lines are among the values.
  size_t first_line = 0;
};

struct Image;

// Any fault in the file throws BadInput, with the file's name and the location.
class ValueReader {
 public:
  virtual ~ValueReader() = default;

  // The next batch, which is valid until the next call. Returns nothing at the end.
  virtual std::optional<Batch> next() = 0;

  // The indexes in the latest batch that stand for missing values, in ascending order.
  virtual std::span<const size_t> gaps() const { return {}; }

  // The latest batch's long integers, by index, if the reader was asked to keep them.
  virtual std::span<const LongInteger> long_integers() const { return {}; }

  // Complete only after the whole file has been read.
  virtual BlankLines blank_lines() const { return {}; }

  // Where value `index` of the latest batch is in the file, as in "data.csv: line 7, column 2".
  virtual std::string place(size_t index) const = 0;

  // For text, the number of rows so far and the length of the first. Empty if there is no shape.
  virtual FileShape shape() const { return {}; }

  virtual const Image *image() const { return nullptr; }
  virtual bool is_text() const { return false; }
};

}  // namespace cudalabs
