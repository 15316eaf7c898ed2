#include "common/io/value_reader.h"

#include "common/io/text.h"

namespace cudalabs {
namespace {

std::string joined(const std::vector<uint64_t> &numbers, const char *separator) {
  std::vector<std::string> parts(numbers.size());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = std::to_string(numbers[i]);
  return join(parts, separator);
}

}  // namespace

uint64_t FileShape::batch_size() const {
  const uint64_t row = lengths.empty() ? 0 : lengths.back();
  return row == 0 || row > longest_record ? longest_record : longest_record / row * row;
}

std::string FileShape::index_text(uint64_t position) const {
  std::vector<uint64_t> index(lengths.size());
  for (size_t i = 0; i < index.size(); ++i) {
    const size_t axis = fortran_order ? i : index.size() - 1 - i;
    index[axis] = position % lengths[axis];
    position /= lengths[axis];
  }
  return "index [" + joined(index, ", ") + "]";
}

std::string FileShape::text() const { return joined(lengths, " by "); }

}  // namespace cudalabs
