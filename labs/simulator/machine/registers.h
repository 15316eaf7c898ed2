// A warp's registers. Each holds a value for every lane.
#pragma once

#include "simulator/machine/frame.h"

namespace cudalabs::sim {

class Region;

// The lanes in which a register holds a value that nobody wrote, and where it came from.
struct Undefined {
  Lanes lanes = 0;
  uint32_t site = 0;
  const Region *region = nullptr;  // Null for a shuffle from a lane that took no part.
};

class Registers {
 public:
  explicit Registers(const Program &program);
  Registers(const Registers &) = delete;

  // Registers now mean those of this call of a function.
  void enter(const Frame &frame);

  // The lanes have 64 bits if T has, and otherwise 32.
  template <class T>
  const auto &read(const Register &from) const {
    if constexpr (sizeof(T) == 8) {
      return longs_at_[from.is_constant][from.index];
    } else {
      return words_at_[from.is_constant][from.index];
    }
  }
  Lanes read_predicate(const Register &from) const {
    return predicates_at_[from.is_constant][from.index] ^ -Lanes{from.is_negated};
  }

  template <class T>
  void write(const Register &to, const Vector<T> &values, Lanes lanes) {
    auto &target = const_cast<Vector<T> &>(read<T>(to));
    target = lanes == all_lanes ? values : blend(lanes, values, target);
  }
  void write_predicate(const Register &to, Lanes values, Lanes lanes) {
    Lanes &target = predicates_[base_[predicates] + to.index];
    target = (values & lanes) | (target & ~lanes);
  }

  // Slower, but for any register. Reading widens the values as the register's type says.
  Vector<uint64_t> read_any(const Register &from) const;
  void write_any(const Register &to, const Vector<uint64_t> &values, Lanes lanes);

  bool has_undefined() const { return undefined_count_ > 0; }
  Undefined undefined(const Register &of) const {
    return of.is_constant ? Undefined{} : undefined_[of.file][base_[of.file] + of.index];
  }
  // Of `lanes`, those in `state` become undefined, and the rest defined.
  void set_undefined(const Register &of, Lanes lanes, const Undefined &state);
  void define_all();

 private:
  std::vector<Vector<uint32_t>> words_;
  std::vector<Vector<uint64_t>> longs_;
  std::vector<Lanes> predicates_;
  std::array<std::vector<Undefined>, 3> undefined_;
  size_t undefined_count_ = 0;

  // The function's first register, and the first constant.
  FileSizes base_{};
  const Vector<uint32_t> *words_at_[2];
  const Vector<uint64_t> *longs_at_[2];
  const Lanes *predicates_at_[2];
};

}  // namespace cudalabs::sim
