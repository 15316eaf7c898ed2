// A stream of numbers from a file of any format.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace cudalabs {

template <class... Types>
using SpanOfAny = std::variant<std::span<const Types>...>;

// Some values, in the type that the file has them in.
using Batch = SpanOfAny<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t, int64_t,
                        float, double>;

struct Shape {
  std::vector<uint64_t> lengths;
  bool fortran_order = false;  // The first index runs fastest, instead of the last.
};

// Whatever is wrong with the file throws BadInput, with its name and the place.
class ValueReader {
 public:
  virtual ~ValueReader() = default;

  // Valid until the next call. Nothing at the end.
  virtual std::optional<Batch> next() = 0;

  // Where value number `index` of the latest batch stands, as in "data.csv: line 7, column 2".
  virtual std::string place(size_t index) const = 0;

  // Complete only once every value has been read. Empty if the values have no shape.
  virtual Shape shape() const { return {}; }

  // For an image, how many values a sample can take.
  virtual std::optional<size_t> levels() const { return std::nullopt; }
};

}  // namespace cudalabs
