#include "matmul/problem.h"

#include "common/harness/compare.h"
#include "matmul/ref_matmul.h"
#include "matmul/verify.h"

namespace cudalabs::matmul {
namespace {

constexpr double work_worth_the_reference = 1e8;

}  // namespace

MatmulProblem::MatmulProblem(Matrix a, Matrix b, size_t c_padding, size_t misalignment)
    : a_(std::move(a)),
      b_(std::move(b)),
      ldc_(b_.columns + c_padding),
      misalignment_(misalignment) {}

Product MatmulProblem::product(const int32_t *a, const int32_t *b, int32_t *c) const {
  return {a_.rows, b_.columns, a_.columns, a, a_.pitch, b, b_.pitch, c, ldc_};
}

void MatmulProblem::add_floor_operands() {
  const size_t k = floor_side(a_.columns);
  const auto low_bytes = [k](size_t rows, const auto &at) {
    std::vector<int8_t> bytes(floor_side(rows) * k);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<int8_t>(at(i / k, i % k));
    return bytes;
  };
  floor_operands_ = {
      low_bytes(a_.rows, [&](size_t row, size_t i) { return a_.at(row, i); }),
      low_bytes(b_.columns, [&](size_t column, size_t i) { return b_.at(i, column); })};
}

std::vector<Input> MatmulProblem::inputs() const {
  std::vector<Input> inputs = {{std::as_bytes(std::span(a_.values)), misalignment_},
                               {std::as_bytes(std::span(b_.values)), misalignment_}};
  for (const auto &operand : floor_operands_) inputs.push_back({std::as_bytes(std::span(operand))});
  return inputs;
}

size_t MatmulProblem::output_bytes() const {
  return Matrix::extent(a_.rows, b_.columns, ldc_) * sizeof(int32_t);
}

Fault MatmulProblem::find_fault(Bytes output) const {
  if (output.empty()) return std::nullopt;
  const Product claimed = product_on_host(const_cast<int32_t *>(view_as<int32_t>(output).data()));
  for (size_t row = 0; row + 1 < claimed.m; ++row) {
    const Bytes gap = std::as_bytes(std::span(claimed.c + row * ldc_, ldc_).subspan(claimed.n));
    if (std::ranges::count(gap, poison) != std::ssize(gap))
      return concat("the padding after row ", row, " of C was written");
  }
  if (!gold_ && work() > work_worth_the_reference) return check_by_sampling(claimed);
  if (!gold_)
    ref_matmul(
        product_on_host(gold_.emplace(claimed.m, claimed.n, ldc_ - claimed.n).values.data()));
  return compare_every_element(claimed, gold_->values.data(), gold_->pitch);
}

// In operations: a multiplication and an addition for each term.
double MatmulProblem::work() const { return 2.0 * a_.rows * a_.columns * b_.columns; }

// Each matrix gets its own range, so that a second call seldom has as many digits as the first.
std::unique_ptr<Problem> MatmulProblem::with_other_data(Random &random) const {
  Matrix a = a_;
  Matrix b = b_;
  for (Matrix *matrix : {&a, &b}) {
    const int32_t high = INT32_MAX >> 8 * random.below(4) >> 1;
    matrix->fill({-high, high}, random);
  }
  return std::make_unique<MatmulProblem>(std::move(a), std::move(b), ldc_ - b_.columns,
                                         misalignment_);
}

}  // namespace cudalabs::matmul
