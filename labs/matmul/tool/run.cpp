#include "matmul/tool/run.h"

#include <atomic>
#include <cmath>
#include <limits>

#include "common/gpu/host_call.h"
#include "common/io/file_options.h"
#include "common/io/formats.h"
#include "common/io/integers.h"
#include "common/io/stream/chunk_runner.h"
#include "common/io/tool.h"
#include "matmul/library/arguments.h"
#include "matmul/tool/int64.h"

namespace cudalabs::matmul {
namespace {

template <class P>
constexpr int bits = 8 * sizeof(IntOf<P>);

// The kernels wrap around, so `run` finds out beforehand whether the true product fits its type.
// This is the quick test. No element of a row can exceed the sum over i of |A[row][i]| times the
// largest magnitude in row i of B.
template <class P>
std::vector<size_t> rows_that_may_overflow(const MatrixOf<P> &a, const MatrixOf<P> &b) {
  std::vector<double> largest(b.rows);
  for (size_t row = 0; row < b.rows; ++row) {
    for (size_t column = 0; column < b.columns; ++column)
      largest[row] = std::max(largest[row], std::fabs(b.at(row, column)));
  }
  // A double rounds numbers past 2^53, by less than a millionth here.
  const double limit = std::ldexp(1, bits<P> - 1) * (bits<P> > 53 ? 1 - 1e-6 : 1);
  std::vector<size_t> rows;
  for (size_t row = 0; row < a.rows; ++row) {
    double bound = 0;
    for (size_t i = 0; i < a.columns; ++i) bound += std::fabs(a.at(row, i)) * largest[i];
    if (bound >= limit) rows.push_back(row);
  }
  return rows;
}

// An exact sum of products of int64. Its value is `low` plus `wraps` times 2^128.
struct ExactSum {
  __int128 low = 0;
  int64_t wraps = 0;

  void add(__int128 term) {
    if (__builtin_add_overflow(low, term, &low)) wraps += term > 0 ? 1 : -1;
  }
};

// Returns the row and column of the first element that does not fit. Large terms may cancel, so the
// rows that fail the quick test are computed exactly.
template <class P>
std::optional<std::pair<size_t, size_t>> find_overflow(const MatrixOf<P> &a, const MatrixOf<P> &b) {
  constexpr size_t none = SIZE_MAX, strip = 256;  // A strip's sums fit the L1 cache.
  const std::vector<size_t> rows = rows_that_may_overflow(a, b);
  std::atomic<size_t> first = none;
#pragma omp parallel for schedule(dynamic)
  for (const size_t row : rows) {
    for (size_t start = 0; start < b.columns && row * b.columns + start < first; start += strip) {
      const size_t width = std::min(strip, b.columns - start);
      ExactSum sums[strip];
      for (size_t i = 0; i < a.columns; ++i) {
        const __int128 factor = a.at(row, i);
        for (size_t j = 0; j < width; ++j) sums[j].add(factor * b.at(i, start + j));
      }
      for (size_t j = 0; j < width; ++j) {
        if (sums[j].wraps == 0 && sums[j].low == static_cast<IntOf<P>>(sums[j].low)) continue;
#pragma omp critical
        first = std::min<size_t>(first, row * b.columns + start + j);
      }
    }
  }
  if (first == none) return std::nullopt;
  return std::pair(first / b.columns, first % b.columns);
}

enum class Factor { left, right };

// As in NumPy, an array of one dimension is a row on the left and a column on the right.
template <class P>
MatrixOf<P> read_matrix(const std::string &path, ReadOptions options, Factor factor) {
  options.table.is_matrix = true;
  const auto reader = open_values(InputFile(path), options);
  using Limits = std::numeric_limits<IntOf<P>>;
  const char *meaning = bits<P> == 32 ? "for int32; --int64 takes values of 64 bits" : "for int64";
  auto values = read_integers<IntOf<P>>(*reader, {Limits::min(), Limits::max(), meaning});
  auto [lengths, fortran_order] = reader->shape();
  if (lengths.size() == 1)
    lengths.insert(factor == Factor::left ? lengths.begin() : lengths.end(), 1);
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

MatrixOf<ProductI64> widened(const Matrix &matrix) {
  MatrixOf<ProductI64> wide(matrix.rows, matrix.columns);
  std::ranges::copy(matrix.values, wide.values.begin());
  return wide;
}

// Where and how to write the product.
struct Job {
  const Options &options;
  Format format;
  Output &output;
  bool may_wrap = false;  // Only with --wrap.
};

template <class Int>
void write_product(const Job &job, Backend backend, std::span<const Int> c, size_t m, size_t n) {
  if (job.format == Format::npy) return write_npy(job.output, c, {m, n});
  if (job.format == Format::json) {
    job.output << json_report("matmul", backend).add("may_overflow", job.may_wrap).opening();
    JsonList rows(job.output, "product");
    for (size_t row = 0; row < m; ++row) write_json_list(rows.next(), c.subspan(row * n, n));
    rows.close() << "}\n";
    return;
  }
  TableWriter table(job.output, job.format, {}, ' ');
  for (size_t row = 0; row < m; ++row) {
    for (const Int element : c.subspan(row * n, n)) table.number(element);
    table.end_row();
  }
}

template <class P>
void multiply(const Job &job, const Variants &variants, const MatrixOf<P> &a,
              const MatrixOf<P> &b) {
  const size_t m = a.rows, n = b.columns;
  const Variant *variant = requested_variant(variants, job.options);
  if (variant == nullptr) {
    const bool use_gpu = is_worth_starting_cuda(1.0 * m * n * a.columns) && has_working_gpu();
    variant = &find_named(variants, use_gpu ? "opt" : "cpu", "variant");
  }
  const Operands operands{{std::as_bytes(std::span(a.values)), std::as_bytes(std::span(b.values))},
                          {m, n, a.columns, a.pitch, b.pitch, n},
                          m * n * sizeof(IntOf<P>)};
  ChunkRunner runner(*variant, operands);
  runner.run(operands);
  const auto c = runner.output<IntOf<P>>(0, m * n);
  if (job.options.has("verify")) require_no_fault(verify_product(product_of(a, b, c.data())));

  const auto fits_int32 = [](int64_t element) { return std::in_range<int32_t>(element); };
  if (bits<P> == 64 && !job.options.has("int64") && std::ranges::all_of(c, fits_int32))
    return write_product<int32_t>(job, variant->backend, std::vector<int32_t>(c.begin(), c.end()),
                                  m, n);
  write_product(job, variant->backend, c, m, n);
}

// The rungs take only int32.
bool asks_for_rung(const Options &options) {
  return named_or_null(int64_variants(), options.text("variant").value_or("opt")) == nullptr;
}

template <class P>
void require_fit(const MatrixOf<P> &a, const MatrixOf<P> &b) {
  const auto element = find_overflow(a, b);
  if (!element) return;
  throw BadInput("the product does not fit int", bits<P>, " in row ", element->first + 1,
                 ", column ", element->second + 1,
                 bits<P> == 32 ? ", and this variant has no wider type; --wrap gives it modulo 2^32"
                               : "; --wrap --int64 gives it modulo 2^64");
}

template <class P>
void multiply_files(Job job, const Variants &variants) {
  const std::vector<std::string> &paths = job.options.arguments;
  const MatrixOf<P> a = read_matrix<P>(paths[0], read_options(job.options), Factor::left);
  const MatrixOf<P> b = read_matrix<P>(paths[1], read_options(job.options), Factor::right);
  if (a.columns != b.rows) {
    throw BadInput("the shapes do not match: ", printable(paths[0]), " is ", a.rows, " by ",
                   a.columns, " and ", printable(paths[1]), " is ", b.rows, " by ", b.columns,
                   "; A needs as many columns as B has rows");
  }
  const bool may_wrap = !rows_that_may_overflow(a, b).empty();
  if (job.options.has("wrap") || !may_wrap) {
    job.may_wrap = may_wrap;
    return multiply(job, variants, a, b);
  }
  if constexpr (bits<P> == 32) {
    if (!asks_for_rung(job.options)) {
      const MatrixOf<ProductI64> wide_a = widened(a), wide_b = widened(b);
      require_fit(wide_a, wide_b);
      return multiply(job, int64_variants(), wide_a, wide_b);
    }
  }
  require_fit(a, b);
  multiply(job, variants, a, b);
}

Exit run_on_files(const Variants &variants, const Options &options) {
  const std::vector<std::string> &paths = options.arguments;
  if (paths.size() != 2) throw BadInput("run takes two files, A and B; see --help");
  if (paths[0] == "-" && paths[1] == "-")
    throw BadInput("only one of A and B can be standard input");
  const std::string name = options.text("variant").value_or("opt");
  if (options.has("int64") && named_or_null(variants, name) != nullptr && asks_for_rung(options))
    throw BadInput("the variant ", name, " takes only int32; --int64 needs ref, cpu or opt");
  requested_variant(variants, options);  // A mistake is named before the files are read.
  const Format format = choose_format(options, {Format::npy});
  Output output(options.text("output"), paths);
  if (options.has("int64")) {
    multiply_files<ProductI64>({options, format, output}, int64_variants());
  } else {
    multiply_files<Product>({options, format, output}, variants);
  }
  output.finish();
  return Exit::ok;
}

}  // namespace

Tool tool() {
  const std::vector<Option> options = {
      {"int64", "", {Command::run}, "take values of 64 bits, and always give int64"},
      {"wrap", "", {Command::run}, "give the product modulo 2^32, or with --int64 modulo 2^64"}};
  return {run_on_files, "A B", "a.csv b.npy --output c.npy",
          tool_options(options, table_options())};
}

}  // namespace cudalabs::matmul
