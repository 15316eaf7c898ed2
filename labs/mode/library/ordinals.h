// The methods work on signed integers of 32 or 64 bits. A number of any other type becomes one as
// it is loaded: its ordinal. Ordinals have the same order as their numbers, and are equal if those
// are. So 0.0 and -0.0 have the same ordinal. All NaNs share one, which is the greatest.
#pragma once

#include <cstring>

#include "common/numbers/view.h"
#include "mode/library/any_mode.h"

namespace cudalabs::mode {

// `Value` is int64_t for numbers of 8 bytes, and otherwise int32_t.
template <class Value>
class Ordinals {
 public:
  using Key = KeyOf<Value>;

  explicit Ordinals(NumberType type, Nans nans = Nans::count)
      : bytes_(number_bytes(type)),
        sign_(Key{1} << (8 * bytes_ - 1)),
        infinity_(infinity_of(type)),
        flip_(is_unsigned(type) == (bytes_ == sizeof(Key)) ? sign_ : 0),
        bias_(bytes_ < sizeof(Key) ? flip_ : 0),
        omits_nans_(nans == Nans::omit && !is_integer(type)) {}

  // Whether the numbers are their own ordinals.
  constexpr bool are_the_numbers() const {
    return bytes_ == sizeof(Key) && (infinity_ | flip_) == 0;
  }
  // For numbers of 8 or 16 bits: no ordinal is less.
  constexpr Value least() const { return flip_ == 0 && infinity_ == 0 ? 0 : -sign_; }
  constexpr bool omits_nans() const { return omits_nans_; }
  constexpr bool is_omitted(Value ordinal) const { return omits_nans_ && ordinal == of_nan(); }

  constexpr Value of(Key bits) const { return infinity_ == 0 ? of_integer(bits) : of_real(bits); }

  // Replaces the bits of some numbers by their ordinals.
  template <class Array>
  constexpr void convert(Array &&all) const {
    if (are_the_numbers()) return;
    if (infinity_ == 0) {
      for (Key &bits : all) bits = of_integer(bits);
    } else {
      for (Key &bits : all) bits = of_real(bits);
    }
  }

  constexpr Key bits_of(Value ordinal) const {
    if (infinity_ == 0) return (ordinal + bias_) ^ flip_;
    return ordinal < 0 ? sign_ | -static_cast<Key>(ordinal) : ordinal;
  }

  // Writes entry number `index`. With a count of zero, the value is NaN.
  HOST_DEVICE void write(ValueCounts to, size_t index, Value ordinal, uint64_t count) const {
    const Key bits = bits_of(count == 0 ? of_nan() : ordinal);
    if (bytes_ == sizeof(Key)) static_cast<Key *>(to.values)[index] = bits;
    if (!is_int64<Value> && bytes_ == 2) static_cast<uint16_t *>(to.values)[index] = bits;
    if (!is_int64<Value> && bytes_ == 1) static_cast<uint8_t *>(to.values)[index] = bits;
    to.counts[index] = count;
  }

 private:
  static constexpr Key infinity_of(NumberType type) {
    if (type == NumberType::f16) return 0x7c00;
    if (type == NumberType::bf16) return 0x7f80;
    if (type == NumberType::f32) return 0x7f800000;
    return type == NumberType::f64 ? static_cast<Key>(0x7ff0000000000000) : 0;
  }

  constexpr Value of_nan() const { return sign_ - 1; }
  // This extends the sign of a narrow signed integer, and flips the top bit of a wide unsigned one.
  constexpr Value of_integer(Key bits) const { return (bits ^ flip_) - bias_; }
  constexpr Value of_real(Key bits) const {
    const Key magnitude = bits & (sign_ - 1);
    return magnitude > infinity_ ? of_nan() : bits == magnitude ? magnitude : -magnitude;
  }

  unsigned bytes_;
  Key sign_, infinity_;  // Integers have zero for infinity.
  Key flip_, bias_;
  bool omits_nans_;
};

// Calls `work` with a zero of the type that the numbers' ordinals have.
template <class Work>
auto with_ordinal_type(NumberType type, const Work &work) {
  return number_bytes(type) == 8 ? work(int64_t{}) : work(int32_t{});
}

// An array, read as ordinals. A kernel should take it as `const __grid_constant__`.
template <class Value>
struct Source : View {
  using Key = KeyOf<Value>;

  explicit Source(const View &view, Nans nans = Nans::count) : View(view), ordinals(type, nans) {}
  Source(const Value *values, size_t count) : Source(View(numbers_at(values), {1, {count}})) {}

  constexpr bool is_narrow() const { return number_bytes(type) < sizeof(Key); }
  // Whether it is one plain array of ordinals.
  bool is_plain() const {
    return batch.size == 1 && series.is_contiguous() && ordinals.are_the_numbers();
  }

  // Calls `work` with a pointer to the numbers' bits.
  template <class Work>
  constexpr void with_own_bits(const Work &work) const {
    if (is_int64<Value> || !is_narrow()) return work(static_cast<const Key *>(data));
    if constexpr (!is_int64<Value>) {
      number_bytes(type) == 2 ? work(static_cast<const uint16_t *>(data))
                              : work(static_cast<const uint8_t *>(data));
    }
  }

#ifdef __CUDACC__
  // Loads `count` ordinals, where `offset_of(i)` says how far number i lies from the array's first.
  // The rest of `to` means nothing.
  template <unsigned Size, class OffsetOf>
  __device__ void load(Key (&to)[Size], unsigned count, const OffsetOf &offset_of) const {
    with_own_bits([&](const auto *bits) {
#pragma unroll
      for (unsigned i = 0; i < Size; ++i) to[i] = i < count ? __ldg(bits + offset_of(i)) : 0;
    });
    ordinals.convert(to);
  }

  // The same for the numbers `first`, `first + step` and so on, of the series at offset `start`.
  // Returns how many of those there are.
  template <unsigned Size>
  __device__ unsigned load_every(Key (&to)[Size], ptrdiff_t start, size_t first,
                                 unsigned step) const {
    const size_t left = first < series.size ? series.size - first : 0;
    const unsigned count = left > (Size - 1) * step ? Size : (uint32_t(left) + step - 1) / step;
    if (series.is_contiguous()) {
      with_own_bits([&](const auto *bits) {
        bits += start + first;
#pragma unroll
        for (unsigned i = 0; i < Size; ++i) to[i] = i < count ? __ldg(bits + i * step) : 0;
      });
      ordinals.convert(to);
    } else if (series.count == 1) {
      const ptrdiff_t at = start + series.offset(first), hop = step * series.strides[0];
      load(to, count, [&](unsigned i) { return at + i * hop; });
    } else {
      load(to, count, [&](unsigned i) { return start + series.offset(first + i * step); });
    }
    return count;
  }
#endif

  Ordinals<Value> ordinals;
};

}  // namespace cudalabs::mode
