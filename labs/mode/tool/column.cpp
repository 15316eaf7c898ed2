#include "mode/tool/column.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "common/io/table/table_reader.h"

namespace cudalabs::mode {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold 64-bit integers");

// A key is a number as bytes that sort in the same order. It holds the nearest double, and then the
// difference from that double, which only a large integer has.
using NumberKey = std::array<char, 10>;
constexpr uint64_t sign_bit = uint64_t{1} << 63;
constexpr int no_difference = 1 << 15;

NumberKey key_of(long double number) {
  const double nearest = number == 0 ? 0 : static_cast<double>(number);  // Not -0.
  const auto bits = std::bit_cast<uint64_t>(nearest);
  const uint64_t ordered = nearest < 0 ? ~bits : bits | sign_bit;
  const int rest = no_difference + (number == nearest ? 0 : static_cast<int>(number - nearest));
  NumberKey key;
  for (int i = 0; i < 8; ++i) key[i] = static_cast<char>(ordered >> (56 - 8 * i));
  key[8] = static_cast<char>(rest >> 8);
  key[9] = static_cast<char>(rest);
  return key;
}

long double number_of(std::string_view key) {
  uint64_t ordered = 0;
  for (int i = 0; i < 8; ++i) ordered = ordered << 8 | (key[i] & 0xff);
  const auto nearest = std::bit_cast<double>(ordered >= sign_bit ? ordered - sign_bit : ~ordered);
  const int rest = ((key[8] & 0xff) << 8 | (key[9] & 0xff)) - no_difference;
  return static_cast<long double>(nearest) + rest;
}

// The number as an Int, if it is one.
template <class Int, class Number>
std::optional<Int> as_integer(Number number) {
  if constexpr (std::is_integral_v<Number>) {
    return std::in_range<Int>(number) ? std::optional<Int>(number) : std::nullopt;
  } else {
    // A double holds any int32, and is far quicker to convert than a long double.
    using Real = std::conditional_t<sizeof(Int) == sizeof(int32_t), double, Number>;
    const auto real = static_cast<Real>(number);
    constexpr auto least = static_cast<Real>(std::numeric_limits<Int>::min());
    if (std::isnan(real) || real < least || real >= -least) return std::nullopt;
    const auto whole = static_cast<Int>(real);
    return static_cast<Real>(whole) == real ? std::optional(whole) : std::nullopt;
  }
}

}  // namespace

CodedColumn::CodedColumn(InputFile file, ReadOptions options, bool takes_int64)
    : takes_int64_(takes_int64) {
  const std::string name = file.name();
  options.table.takes_words = true;
  auto opened = open_any(std::move(file), options);
  if (auto *text = std::get_if<InputFile>(&opened)) {
    read_table(std::move(*text), options.table);
  } else {
    read_array(*std::get<std::unique_ptr<ValueReader>>(opened));
  }
  if (nans_ > 0) print_note(concat(name, ": skipped ", count_of(nans_, "NaN")));
  if (codes_.empty() && wide_codes_.empty())
    throw BadInput(name, ": is empty, so there is no mode");
  if (dictionary_.size() > 0) put_codes_in_order();
}

void CodedColumn::read_array(ValueReader &reader) {
  while (const std::optional<Batch> batch = reader.next()) {
    is_float32_ = std::holds_alternative<std::span<const float>>(*batch);
    std::visit([&](auto numbers) { add_numbers(numbers); }, *batch);
  }
}

void CodedColumn::read_table(InputFile file, const TableOptions &options) {
  LineBuffer buffer(std::move(file));
  TableLayout layout = read_layout(buffer, options);
  if (!layout.holds_words) {
    TableReader<long double> table(std::move(buffer), std::move(layout), options);
    for (auto numbers = table.next(); !numbers.empty(); numbers = table.next())
      add_numbers(numbers);
    return;
  }
  kind_ = Kind::words;
  TableReader<std::string_view> table(std::move(buffer), std::move(layout), options);
  for (auto words = table.next(); !words.empty(); words = table.next()) {
    const size_t known = dictionary_.size();
    dictionary_.add(words, codes_);
    for (size_t id = known; id < dictionary_.size() && options.is_text != true; ++id) {
      const std::string_view word = dictionary_.key(id);
      if (std::isalpha(word[0] & 0xff) != 0 || !is_number(word)) continue;  // "Inf" is a word too.
      throw BadInput(table.place(std::ranges::find(words, word) - words.begin()), ": ",
                     in_quotes(word), " is a number among words, such as ",
                     in_quotes(dictionary_.key(0)),
                     "; --text takes the column as words, and --na names a missing value");
    }
  }
}

template <class Number>
void CodedColumn::add_numbers(std::span<const Number> numbers) {
  if (kind_ == Kind::int32) {
    numbers = add_integers(numbers, codes_);
    if (numbers.empty()) return;
    kind_ = takes_int64_ && as_integer<int64_t>(numbers[0]) ? Kind::int64 : Kind::numbers;
    const std::vector<int32_t> so_far = std::exchange(codes_, {});
    add_numbers(std::span(so_far));
  }
  if (kind_ == Kind::int64) {
    numbers = add_integers(numbers, wide_codes_);
    if (numbers.empty()) return;
    kind_ = Kind::numbers;
    const std::vector<int64_t> so_far = std::exchange(wide_codes_, {});
    add_by_key(std::span(so_far));
  }
  add_by_key(numbers);
}

// Appends numbers to `to` as long as they are Ints, and skips NaNs. Returns the rest.
template <class Number, class Int>
std::span<const Number> CodedColumn::add_integers(std::span<const Number> numbers,
                                                  std::vector<Int> &to) {
  for (; !numbers.empty(); numbers = numbers.subspan(1)) {
    if (const std::optional<Int> integer = as_integer<Int>(numbers[0])) {
      to.push_back(*integer);
    } else if (std::isnan(static_cast<double>(numbers[0]))) {
      ++nans_;
    } else {
      break;
    }
  }
  return numbers;
}

template <class Number>
void CodedColumn::add_by_key(std::span<const Number> numbers) {
  constexpr size_t piece = 256;
  for (size_t first = 0; first < numbers.size(); first += piece) {
    NumberKey keys[piece];
    std::string_view views[piece];
    size_t count = 0;
    for (const long double number :
         numbers.subspan(first, std::min(piece, numbers.size() - first))) {
      if (std::isnan(number)) {
        ++nans_;
        continue;
      }
      keys[count] = key_of(number);
      views[count] = {keys[count].data(), keys[count].size()};
      ++count;
    }
    dictionary_.add({views, count}, codes_);
  }
}

void CodedColumn::put_codes_in_order() {
  id_of_code_ = dictionary_.finish();
  std::vector<int32_t> code_of_id(id_of_code_.size());
  for (int32_t code = 0; code < std::ssize(id_of_code_); ++code)
    code_of_id[id_of_code_[code]] = code;
  for (int32_t &code : codes_) code = code_of_id[code];
}

std::string CodedColumn::text_of(int64_t code) const {
  if (kind_ == Kind::int32 || kind_ == Kind::int64) return std::to_string(code);
  const std::string_view key = dictionary_.key(id_of_code_[code]);
  if (kind_ == Kind::words) return std::string(key);
  const long double number = number_of(key), magnitude = std::fabs(number);
  if (magnitude <= UINT64_MAX && number == std::trunc(number))
    return std::string(number < 0, '-') += std::to_string(static_cast<uint64_t>(magnitude));
  return is_float32_ ? shortest_text(static_cast<float>(number))
                     : shortest_text(static_cast<double>(number));
}

}  // namespace cudalabs::mode
