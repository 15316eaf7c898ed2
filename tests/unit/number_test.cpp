#include "common/io/number.h"

#include <gtest/gtest.h>

#include "common/errors.h"
#include "common/random.h"

namespace cudalabs {
namespace {

std::pair<Parsed, int64_t> integer(std::string_view text) {
  int64_t value = 0;
  const Parsed parsed = parse_number(text, value);
  return {parsed, value};
}

TEST(Number, ReadsEverySpellingOfFive) {
  for (const char *text :
       {"5", "+5", "05", "5.", "5.0", "5,0", "5.000000000000000000e+00", "50E-1", ".5e1"}) {
    EXPECT_EQ(integer(text), std::pair(Parsed::ok, int64_t{5})) << text;
    double real = 0;
    EXPECT_EQ(parse_number(text, real), Parsed::ok) << text;
    EXPECT_EQ(real, 5) << text;
  }
}

TEST(Number, NamesWhatIsWrong) {
  for (const char *text :
       {"", "-", ".", "e5", "5e", "0x10", "--5", "+-5", "5 5", "1.2.3", "five"}) {
    EXPECT_EQ(integer(text).first, Parsed::not_a_number) << text;
    EXPECT_FALSE(is_number(text)) << text;
  }
  for (const char *text : {"0.5", "5.00000000000000000001", "1e-400"}) {
    EXPECT_EQ(integer(text).first, Parsed::fraction) << text;
  }
  for (const char *text :
       {"9223372036854775808", "-9223372036854775809", "1e99999999999999999999"}) {
    EXPECT_EQ(integer(text).first, Parsed::too_large) << text;
  }
  EXPECT_EQ(integer("-9223372036854775808").second, INT64_MIN);
}

TEST(Number, RoundTripsIntegers) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const int64_t value = static_cast<int64_t>(random.next()) >> random.below(64);
    ASSERT_EQ(integer(concat(value)), std::pair(Parsed::ok, value));
    ASSERT_EQ(integer(concat(value, "00.0e-2")), std::pair(Parsed::ok, value));
  }
}

}  // namespace
}  // namespace cudalabs
