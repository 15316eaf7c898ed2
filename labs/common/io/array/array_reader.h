// Numbers stored in binary, one after another.
#pragma once

#include <bit>
#include <vector>

#include "common/io/stream/input_file.h"
#include "common/io/value_reader.h"

namespace cudalabs {

struct ElementType {
  char kind;  // As in NumPy: 'b', 'u', 'i' or 'f'.
  size_t bytes;
  std::endian order = std::endian::little;

  // Reads a code such as "<i4", or a name such as "int32". Returns nothing for other types.
  static std::optional<ElementType> from_code(std::string_view code);
};

struct ArrayFormat {
  ElementType type;
  FileShape shape;
};

// Values come in the order of the file, which must hold the array and nothing after it.
class ArrayReader : public ValueReader {
 public:
  ArrayReader(InputFile file, ArrayFormat format);
  // Bare values, up to the end of the file.
  ArrayReader(InputFile file, ElementType type);

  std::optional<Batch> next() override;
  std::string place(size_t index) const override;
  FileShape shape() const override { return format_.shape; }

 protected:
  uint64_t batch_start() const { return batch_start_; }

 private:
  const std::string &name() const { return file_.name(); }
  void read_batch();
  void check_bare_size(uint64_t bytes) const;
  [[noreturn]] void fail_truncated(uint64_t bytes_held) const;

  InputFile file_;
  ArrayFormat format_;
  std::optional<uint64_t> total_;  // Unknown for bare values.
  uint64_t batch_start_ = 0;
  uint64_t batch_end_ = 0;
  std::vector<std::byte> bytes_;
  std::vector<float> widened_;
};

}  // namespace cudalabs
