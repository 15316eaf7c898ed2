#include "histogram/tool/tables.h"

#include <ranges>

#include "common/io/npy.h"

namespace cudalabs::histogram {
namespace {

void write_bins(Output &output, const Result &result, char separator, bool with_edges) {
  const auto write_edges = [&](const Cut &cut, size_t bin) {
    if (with_edges)
      output << separator << cut.edge_text(bin) << separator << cut.edge_text(bin + 1);
  };
  const auto write = [&](const auto &totals) {
    auto total = totals.begin();
    for (size_t row = 0; row < result.rows.bins(); ++row) {
      for (size_t column = 0; column < result.columns.bins(); ++column, ++total) {
        if (result.is_2d && *total == 0) continue;
        if (result.is_2d) output << row << separator;
        output << column << separator << *total;
        if (result.is_2d) write_edges(result.rows, row);
        write_edges(result.columns, column);
        output << '\n';
      }
    }
  };
  std::visit(write, result.totals);
}

JsonObject describe(const Cut &cut, bool shows_edges) {
  JsonObject object = JsonObject().add("label", cut.label).add("bins", cut.bins());
  const auto add_edges = [&](const auto &edges) {
    object.add("low", edges[0]).add("high", edges[cut.bins()]);
    if (shows_edges || cut.spacing == Spacing::edges) object.add("edges", edges);
  };
  if (cut.spacing == Spacing::edges) {
    std::visit(add_edges, cut.edges);
  } else {
    const auto edge = [&](size_t bin) { return cut.edge(bin); };
    add_edges(std::views::iota(0U, cut.axis.bins + 1) | std::views::transform(edge));
  }
  return object;
}

}  // namespace

void write_lines(Output &output, const Result &result) {
  write_bins(output, result, '\t', result.shows_edges);
}

void write_csv(Output &output, const Result &result) {
  const bool with_edges = result.columns.spacing != Spacing::ids;
  output << (result.is_2d ? "row,col," : "bin,") << result.quantity();
  if (with_edges) output << (result.is_2d ? ",row_low,row_high,col_low,col_high" : ",low,high");
  output << '\n';
  write_bins(output, result, ',', with_edges);
}

void write_json(Output &output, const Result &result, JsonObject report) {
  std::vector<JsonObject> axes = {describe(result.columns, result.shows_edges)};
  if (result.is_2d) axes.insert(axes.begin(), describe(result.rows, result.shows_edges));
  report.add("exact", result.exact);
  if (result.is_weighted) report.add("weighted", true);
  if (result.is_density) report.add("density", true);
  report.add("axes", axes)
      .add("out_of_range", result.rejected.out_of_range)
      .add("nan", result.rejected.not_a_number);
  output << report.opening() << R"(, "bins": )" << (result.is_2d ? "[" : "");
  const auto write = [&](const auto &totals) {
    auto total = totals.begin();
    for (size_t row = 0; row < result.rows.bins(); ++row) {
      output << (row == 0 ? "[" : ", [");
      for (size_t column = 0; column < result.columns.bins(); ++column)
        output << (column == 0 ? "" : ", ") << JsonObject::text_of(*total++);
      output << ']';
    }
  };
  std::visit(write, result.totals);
  output << (result.is_2d ? "]}\n" : "}\n");
}

void write_npy(Output &output, const Result &result) {
  std::vector<uint64_t> lengths = {result.columns.bins()};
  if (result.is_2d) lengths.insert(lengths.begin(), result.rows.bins());
  const auto write = [&]<class T>(const std::vector<T> &totals) {
    const char *integer_code = std::is_signed_v<T> ? "<i8" : "<u8";
    const char *code = std::integral<T> ? integer_code : "<f8";
    output << npy_header(result.exact ? code : "|u1", lengths);
    for (const T &total : totals) {
      if (result.exact) {
        output.write_binary(std::span(&total, 1));
      } else {
        output << static_cast<char>(static_cast<uint8_t>(total));
      }
    }
  };
  std::visit(write, result.totals);
}

}  // namespace cudalabs::histogram
