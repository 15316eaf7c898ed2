// Whatever the seed, a lab's random cases must fit the grader's simulated card.
#include <gtest/gtest.h>

#include "charcount/harness/lab.h"
#include "histogram/harness/lab.h"
#include "matmul/harness/lab.h"
#include "mode/harness/lab.h"
#include "search/harness/lab.h"

namespace cudalabs {
namespace {

size_t bytes_of(const Problem &problem) {
  size_t bytes = problem.operands.output_bytes;
  for (const Bytes input : problem.operands.inputs) bytes += input.size();
  return bytes;
}

void expect_small(const Maker &make, int64_t seeds) {
  for (int64_t seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    EXPECT_LE(bytes_of(make(random)), size_t{17} << 20) << "with seed " << seed;
  }
}

TEST(RandomCases, AreSmallWithTheirPadding) {
  expect_small(histogram::handout_lab().random_problem, 400);
}

TEST(RandomCases, AreSmallInTheOtherLabs) {
  for (const Lab &lab : {charcount::lab(), search::lab(), matmul::lab(), mode::lab()})
    expect_small(lab.random_problem, 40);
}

}  // namespace
}  // namespace cudalabs
