#include "common/io/array_reader.h"

#include <algorithm>
#include <cmath>

#include "common/errors.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

constexpr size_t batch_values = 1 << 18;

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

float from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int mantissa = bits & 1023;
  float magnitude = mantissa == 0 ? INFINITY : NAN;
  if (exponent == 0) magnitude = std::ldexp(static_cast<float>(mantissa), -24);
  if (exponent % 31 != 0)
    magnitude = std::ldexp(static_cast<float>(1024 + mantissa), exponent - 25);
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

}  // namespace

std::optional<ElementType> ElementType::from_code(std::string_view code) {
  const std::endian order = code.starts_with('>') ? std::endian::big : std::endian::little;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code == "b1") return ElementType{'u', 1};
  for (const char *known : {"u1", "i1", "u2", "i2", "f2", "u4", "i4", "f4", "u8", "i8", "f8"}) {
    if (code == known) return ElementType{code[0], static_cast<size_t>(code[1] - '0'), order};
  }
  return std::nullopt;
}

ArrayReader::ArrayReader(InputFile file, ArrayFormat format)
    : file_(std::move(file)), format_(std::move(format)) {
  for (const uint64_t length : format_.shape.lengths) {
    if (__builtin_mul_overflow(total_, length, &total_) || total_ > uint64_t{1} << 60) {
      throw BadInput(name(), ": its header claims more values than any file holds");
    }
  }
  const auto held = file_.bytes_left();
  if (held && *held < total_ * format_.type.bytes) fail_truncated(*held);
}

std::optional<Batch> ArrayReader::next() {
  const ElementType &type = format_.type;
  if (batch_end_ == total_) {
    const std::string rest = file_.read(16);
    if (rest.size() > 2 || rest.find_first_not_of("\r\n") != std::string::npos) {
      throw BadInput(name(), ": more data follows the ", count_of(total_, "value"),
                     " that its header announces");
    }
    return std::nullopt;
  }
  batch_start_ = batch_end_;
  batch_end_ = std::min(total_, batch_start_ + batch_values);
  bytes_.resize((batch_end_ - batch_start_) * type.bytes);
  const size_t got = file_.read(bytes_.data(), bytes_.size());
  if (got < bytes_.size()) fail_truncated(batch_start_ * type.bytes + got);

  if (type.order != std::endian::native && type.bytes > 1) {
    for (size_t at = 0; at < bytes_.size(); at += type.bytes) {
      std::ranges::reverse(std::span(bytes_).subspan(at, type.bytes));
    }
  }
  if (type.kind != 'f' || type.bytes != 2) return view_as(type, bytes_);

  const auto halves = std::get<std::span<const uint16_t>>(view_as({'u', 2}, bytes_));
  widened_.resize(halves.size());
  std::ranges::transform(halves, widened_.begin(), from_half);
  return Batch(std::span<const float>(widened_));
}

std::vector<uint64_t> ArrayReader::coordinates(size_t index) const {
  const size_t rank = format_.shape.lengths.size();
  std::vector<uint64_t> result(rank);
  uint64_t rest = batch_start_ + index;
  for (size_t i = 0; i < rank; ++i) {
    const size_t axis = format_.shape.fortran_order ? i : rank - 1 - i;
    result[axis] = rest % format_.shape.lengths[axis];
    rest /= format_.shape.lengths[axis];
  }
  return result;
}

std::string ArrayReader::place(size_t index) const {
  std::vector<std::string> parts;
  for (const uint64_t coordinate : coordinates(index)) parts.push_back(std::to_string(coordinate));
  return concat(name(), ": index [", join(parts, ", "), "]");
}

void ArrayReader::fail_truncated(uint64_t bytes_held) const {
  throw BadInput(name(), ": is truncated: its header announces ", total_ * format_.type.bytes,
                 " bytes of data, but ", bytes_held, " follow");
}

}  // namespace cudalabs
