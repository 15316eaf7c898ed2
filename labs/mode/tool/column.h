// A file's values as the integers that the kernels take, whatever they are.
#pragma once

#include "common/io/open_values.h"
#include "mode/tool/dictionary.h"

namespace cudalabs::mode {

// Where all are int32, or int64 if `takes_int64`, the codes are the values. Otherwise each distinct
// value has a code, and the smaller value has the smaller code.
class Column {
 public:
  Column(InputFile file, ReadOptions options, bool takes_int64);

  // Calls `use` with the vector of codes.
  void with_codes(const auto &use) const { kind_ == Kind::int64 ? use(wide_codes_) : use(codes_); }
  bool holds_words() const { return kind_ == Kind::words; }
  std::string text_of(int64_t code) const;

 private:
  enum class Kind { int32, int64, numbers, words };

  void read_array(ValueReader &reader);
  void read_table(InputFile file, const TableOptions &options);
  template <class Number>
  void add_numbers(std::span<const Number> numbers);
  template <class Number, class Int>
  std::span<const Number> add_integers(std::span<const Number> numbers, std::vector<Int> &to);
  template <class Number>
  void add_by_key(std::span<const Number> numbers);
  void put_codes_in_order();

  bool takes_int64_;
  Kind kind_ = Kind::int32;
  bool is_float32_ = false;
  size_t nans_ = 0;
  std::vector<int32_t> codes_;
  std::vector<int64_t> wide_codes_;
  Dictionary dictionary_;
  std::vector<int32_t> id_of_code_;
};

}  // namespace cudalabs::mode
