#include "common/io/array/array_reader.h"

#include <algorithm>

#include "common/errors.h"
#include "common/half.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

// Picks the alternative of Batch that matches `type`.
template <size_t Index = 0>
Batch view_as(const ElementType &type, std::span<const std::byte> bytes) {
  using T = typename std::variant_alternative_t<Index, Batch>::value_type;
  constexpr char integer_kind = std::is_signed_v<T> ? 'i' : 'u';
  constexpr char kind = std::floating_point<T> ? 'f' : integer_kind;
  if constexpr (Index + 1 < std::variant_size_v<Batch>) {
    if (type.kind != kind || type.bytes != sizeof(T)) return view_as<Index + 1>(type, bytes);
  }
  return std::span(reinterpret_cast<const T *>(bytes.data()), bytes.size() / sizeof(T));
}

}  // namespace

std::optional<ElementType> ElementType::from_code(std::string_view code) {
  const std::endian order = code.starts_with('>') ? std::endian::big : std::endian::little;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code == "b1" || code == "bool" || code == "?") return ElementType{'b', 1};
  constexpr std::string_view single_letters = "BHIQbhiqefd";  // In the order of the table.
  constexpr std::pair<const char *, const char *> known[] = {
      {"u1", "uint8"},   {"u2", "uint16"},  {"u4", "uint32"}, {"u8", "uint64"},
      {"i1", "int8"},    {"i2", "int16"},   {"i4", "int32"},  {"i8", "int64"},
      {"f2", "float16"}, {"f4", "float32"}, {"f8", "float64"}};
  for (size_t i = 0; i < std::size(known); ++i) {
    const auto &[letters, name] = known[i];
    if (code == letters || code == name || code == single_letters.substr(i, 1))
      return ElementType{letters[0], static_cast<size_t>(letters[1] - '0'), order};
  }
  return std::nullopt;
}

ArrayReader::ArrayReader(InputFile file, ArrayFormat format)
    : file_(std::move(file)), format_(std::move(format)), total_(1) {
  for (const uint64_t length : format_.shape.lengths) {
    if (__builtin_mul_overflow(*total_, length, &*total_) || *total_ > uint64_t{1} << 60) {
      throw BadInput(name(), ": its header claims more values than any file holds");
    }
  }
  const auto held = file_.bytes_left();
  if (held && *held < *total_ * format_.type.bytes) fail_truncated(*held);
}

ArrayReader::ArrayReader(InputFile file, ElementType type)
    : file_(std::move(file)), format_{type, {}} {
  check_bare_size(file_.bytes_left().value_or(0));
}

void ArrayReader::read_batch() {
  const size_t value_bytes = format_.type.bytes;
  batch_start_ = batch_end_;
  const size_t wanted =
      std::min(format_.shape.batch_size(), total_.value_or(UINT64_MAX) - batch_start_);
  bytes_.resize(wanted * value_bytes);
  bytes_.resize(file_.read(bytes_.data(), bytes_.size()));
  batch_end_ += bytes_.size() / value_bytes;

  const uint64_t bytes_so_far = batch_start_ * value_bytes + bytes_.size();
  if (!total_) return check_bare_size(bytes_so_far);
  if (batch_end_ < batch_start_ + wanted) fail_truncated(bytes_so_far);
  if (wanted > 0) return;
  const std::string rest = file_.read(16);
  if (rest.size() > 2 || rest.find_first_not_of("\r\n") != std::string::npos) {
    throw BadInput(name(), ": more data follows the ", count_of(*total_, "value"),
                   " that its header announces");
  }
}

std::optional<Batch> ArrayReader::next() {
  read_batch();
  if (bytes_.empty()) return std::nullopt;
  const ElementType &type = format_.type;
  if (type.order != std::endian::native && type.bytes > 1) {
    for (size_t at = 0; at < bytes_.size(); at += type.bytes) {
      std::ranges::reverse(std::span(bytes_).subspan(at, type.bytes));
    }
  }
  if (type.kind == 'b') {  // Any byte but zero is true: Pillow stores 255.
    for (std::byte &byte : bytes_) byte = std::byte{byte != std::byte{0}};
    return view_as({'u', 1}, bytes_);
  }
  if (type.kind != 'f' || type.bytes != 2) return view_as(type, bytes_);

  const auto halves = std::get<std::span<const uint16_t>>(view_as({'u', 2}, bytes_));
  widened_.resize(halves.size());
  std::ranges::transform(halves, widened_.begin(),
                         [](uint16_t bits) -> float { return Half{bits}; });
  return Batch(std::span<const float>(widened_));
}

std::string ArrayReader::place(size_t index) const {
  return concat(
      name(), ": ",
      (total_ ? format_.shape : FileShape{{UINT64_MAX}}).index_text(batch_start_ + index));
}

void ArrayReader::check_bare_size(uint64_t bytes) const {
  if (bytes % format_.type.bytes == 0) return;
  throw BadInput(name(), ": is truncated, or of another type: its ", bytes,
                 " bytes are not a whole number of ", format_.type.bytes, "-byte values");
}

void ArrayReader::fail_truncated(uint64_t bytes_held) const {
  throw BadInput(name(), ": is truncated: its header announces ", *total_ * format_.type.bytes,
                 " bytes of data, but ", bytes_held, " follow");
}

}  // namespace cudalabs
