#include "matmul/tool/run.h"

#include <cmath>
#include <limits>

#include "common/gpu/host_call.h"
#include "common/io/chunk_runner.h"
#include "common/io/file_options.h"
#include "common/io/integers.h"
#include "common/io/npy.h"
#include "common/io/output.h"
#include "common/io/tool.h"
#include "matmul/library/arguments.h"
#include "matmul/tool/int64.h"

namespace cudalabs::matmul {
namespace {

enum class Side { left, right };

template <class P>
constexpr int bits = 8 * sizeof(IntOf<P>);

// As in NumPy, an array of one dimension is a row on the left and a column on the right.
template <class P>
MatrixOf<P> read_matrix(const std::string &path, ReadOptions options, Side side) {
  options.table.is_matrix = true;
  const auto reader = open_values(InputFile(path), options);
  using Limits = std::numeric_limits<IntOf<P>>;
  const char *meaning = bits<P> == 32 ? "for int32; --int64 takes values of 64 bits" : "for int64";
  auto values = read_integers<IntOf<P>>(*reader, {Limits::min(), Limits::max(), meaning});
  auto [lengths, fortran_order] = reader->shape();
  if (lengths.size() == 1) lengths.insert(side == Side::left ? lengths.begin() : lengths.end(), 1);
  if (lengths.size() != 2) {
    throw BadInput(printable(path), ": has ", count_of(lengths.size(), "dimension"),
                   ", but a matrix has 2");
  }
  if (lengths[0] == 0 && lengths[1] == 0) throw BadInput(printable(path), ": is empty");
  if (std::max(lengths[0], lengths[1]) > 1 << 30)
    throw BadInput(printable(path), ": has a side above 2^30");

  MatrixOf<P> matrix(lengths[0], lengths[1]);
  if (!fortran_order) {
    matrix.values = std::move(values);
  } else {
    for (size_t i = 0; i < values.size(); ++i)
      matrix.at(i % matrix.rows, i / matrix.rows) = values[i];
  }
  return matrix;
}

// Bounds each row of the true product by that of |A| times the largest of each row of |B|.
template <class P>
bool may_overflow(const MatrixOf<P> &a, const MatrixOf<P> &b) {
  std::vector<double> largest(b.rows);
  for (size_t row = 0; row < b.rows; ++row) {
    for (size_t column = 0; column < b.columns; ++column) {
      largest[row] = std::max(largest[row], std::fabs(b.at(row, column)));
    }
  }
  // Past 2^53, a bound is rounded, by less than this part of it.
  const double limit = std::ldexp(1, bits<P> - 1) * (bits<P> > 53 ? 1 - 1e-6 : 1);
  for (size_t row = 0; row < a.rows; ++row) {
    double bound = 0;
    for (size_t i = 0; i < a.columns; ++i) bound += std::fabs(a.at(row, i)) * largest[i];
    if (bound >= limit) return true;
  }
  return false;
}

void write_rows(Output &output, const auto &rows, char separator) {
  for (const auto row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (column > 0) output << separator;
      output << row[column];
    }
    output << '\n';
  }
}

template <class P>
Exit multiply_files(const Variants &variants, const Options &options) {
  const std::vector<std::string> &paths = options.arguments;
  const Variant *requested = requested_variant(variants, options);
  Output output(options.text("output"), paths);
  const MatrixOf<P> a = read_matrix<P>(paths[0], read_options(options), Side::left);
  const MatrixOf<P> b = read_matrix<P>(paths[1], read_options(options), Side::right);
  if (a.columns != b.rows) {
    throw BadInput("the shapes do not match: ", printable(paths[0]), " is ", a.rows, " by ",
                   a.columns, " and ", printable(paths[1]), " is ", b.rows, " by ", b.columns,
                   "; A needs as many columns as B has rows");
  }
  const bool may_wrap = may_overflow(a, b);
  if (may_wrap)
    print_warning(concat("the true product may not fit in ", bits<P>,
                         " bits; the result is exact modulo 2^", bits<P>));

  const size_t m = a.rows;
  const size_t n = b.columns;
  const auto best = [&] {
    const bool use_gpu = is_worth_starting_cuda(m, n, a.columns) && has_working_gpu();
    return &find_named(variants, use_gpu ? "opt" : "cpu", "variant");
  };
  const Variant &variant = *(requested != nullptr ? requested : best());
  const Operands operands = operands_of(a, b);
  ChunkRunner runner(variant, operands);
  runner.run(operands);
  const auto c = runner.output<IntOf<P>>(0, m * n);
  if (options.has("verify")) require_no_fault(verify_product(product_of(a, b, c.data())));

  std::vector<std::span<const IntOf<P>>> rows(m);
  for (size_t row = 0; row < m; ++row) rows[row] = c.subspan(row * n, n);
  if (options.has("json") || output.extension() == ".json") {
    output << json_report("matmul", variant.backend)
                  .add("may_overflow", may_wrap)
                  .add("product", rows)
                  .text()
           << '\n';
  } else if (output.extension() == ".npy") {
    output << npy_header(concat("<i", sizeof(IntOf<P>)), {m, n});
    for (const auto row : rows) output.write_binary(row);
  } else {
    write_rows(output, rows,
               output.extension() == ".csv"   ? ','
               : output.extension() == ".tsv" ? '\t'
                                              : ' ');
  }
  output.finish();
  return Exit::ok;
}

Exit run_on_files(const Variants &variants, const Options &options) {
  const std::vector<std::string> &paths = options.arguments;
  if (paths.size() != 2) throw BadInput("run takes two files, A and B; see --help");
  if (paths[0] == "-" && paths[1] == "-")
    throw BadInput("only one of A and B can be standard input");
  if (!options.has("int64")) return multiply_files<Product>(variants, options);
  const Variants wide = int64_variants();
  const std::string name = options.text("variant").value_or("opt");
  if (named_or_null(variants, name) != nullptr && named_or_null(wide, name) == nullptr)
    throw BadInput("the variant ", name, " takes only int32; --int64 needs ref, cpu or opt");
  return multiply_files<ProductI64>(wide, options);
}

}  // namespace

Tool tool() {
  const Option int64{
      "int64", "", {Command::run}, "take values of 64 bits, and be exact modulo 2^64"};
  return {run_on_files, "A B", "a.csv b.npy --output c.npy",
          tool_options({int64}, table_options())};
}

}  // namespace cudalabs::matmul
