#include "histogram/tool/tables.h"

#include <ranges>

#include "common/io/npy.h"
#include "common/io/number.h"

namespace cudalabs::histogram {
namespace {

void write_bins(Output &output, const Result &result, char separator, bool with_edges) {
  const auto write_edges = [&](const ResultAxis &axis, size_t bin) {
    if (with_edges)
      output << separator << shortest_text(axis.edge(bin)) << separator
             << shortest_text(axis.edge(bin + 1));
  };
  for (size_t row = 0; row < result.rows.bins; ++row) {
    for (size_t column = 0; column < result.columns.bins; ++column) {
      if (result.is_2d && result.at(row, column) == 0) continue;
      if (result.is_2d) output << row << separator;
      output << column << separator << result.at(row, column);
      if (result.is_2d) write_edges(result.rows, row);
      write_edges(result.columns, column);
      output << '\n';
    }
  }
}

JsonObject describe(const ResultAxis &axis, bool with_edges) {
  JsonObject object = JsonObject().add("label", axis.label).add("bins", axis.bins);
  object.add("low", axis.edge(0)).add("high", axis.edge(axis.bins));
  const auto edge = [&](size_t bin) { return axis.edge(bin); };
  const auto edges = std::views::iota(size_t{0}, axis.bins + 1) | std::views::transform(edge);
  return with_edges ? object.add("edges", edges) : object;
}

}  // namespace

void write_lines(Output &output, const Result &result) {
  write_bins(output, result, '\t', result.shows_edges);
}

void write_csv(Output &output, const Result &result) {
  const bool with_edges = result.columns.ranged.has_value();
  output << (result.is_2d ? "row,col,count" : "bin,count");
  if (with_edges) output << (result.is_2d ? ",row_low,row_high,col_low,col_high" : ",low,high");
  output << '\n';
  write_bins(output, result, ',', with_edges);
}

void write_json(Output &output, const Result &result, JsonObject report) {
  std::vector<JsonObject> axes = {describe(result.columns, result.shows_edges)};
  if (result.is_2d) axes.insert(axes.begin(), describe(result.rows, result.shows_edges));
  report.add("exact", result.exact)
      .add("axes", axes)
      .add("out_of_range", result.rejected.out_of_range)
      .add("nan", result.rejected.not_a_number);
  output << report.opening() << R"(, "bins": )" << (result.is_2d ? "[" : "");
  for (size_t row = 0; row < result.rows.bins; ++row) {
    output << (row == 0 ? "[" : ", [");
    for (size_t column = 0; column < result.columns.bins; ++column)
      output << (column == 0 ? "" : ", ") << result.at(row, column);
    output << ']';
  }
  output << (result.is_2d ? "]}\n" : "}\n");
}

void write_npy(Output &output, const Result &result) {
  std::vector<uint64_t> lengths = {result.columns.bins};
  if (result.is_2d) lengths.insert(lengths.begin(), result.rows.bins);
  output << npy_header(result.exact ? "<u8" : "|u1", lengths);
  for (const uint64_t &count : result.counts) {
    if (result.exact) {
      output.write_binary(std::span(&count, 1));
    } else {
      output << static_cast<char>(count);
    }
  }
}

}  // namespace cudalabs::histogram
