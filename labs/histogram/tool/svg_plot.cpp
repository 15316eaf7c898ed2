#include <array>
#include <cmath>
#include <sstream>

#include "common/errors.h"
#include "common/io/encodings.h"
#include "common/utf8.h"
#include "histogram/tool/picture.h"
#include "histogram/tool/plots.h"

namespace cudalabs::histogram {
namespace {

// The frame that holds the data, within a page of 880 by 560.
constexpr double left = 100, top = 50, width = 640, height = 440;
constexpr double right = left + width, bottom = top + height;
constexpr int shade_count = 32;

std::string as_xml(std::string_view text) {
  std::string xml;
  while (!text.empty()) {
    const Utf8Character character = decode_utf8(text);
    text.remove_prefix(character.length);
    const char32_t code = character.code;
    if (code == '<' || code == '>' || code == '&') {
      xml += concat("&#", unsigned{code}, ";");
    } else {
      append_utf8(
          xml, is_control(code) || code == 0xfffe || code == 0xffff ? replacement_character : code);
    }
  }
  return xml;
}

// From pale yellow through teal to dark blue: it darkens steadily, so it also reads in grey.
std::string colour(int shade) {
  constexpr std::array<double, 3> stops[] = {{237, 240, 160}, {65, 182, 196}, {8, 29, 88}};
  const double position = 2.0 * shade / shade_count;
  const int stop = position < 1 ? 0 : 1;
  const auto mix = [&](int part) {
    return std::lround(std::lerp(stops[stop][part], stops[stop + 1][part], position - stop));
  };
  return concat("rgb(", mix(0), ",", mix(1), ",", mix(2), ")");
}

std::string box(double x, double y, double box_width, double box_height) {
  return concat("M", x, " ", y, "h", box_width, "v", box_height, "H", x, "z");
}

class Chart {
 public:
  Chart(const Result &result, bool logarithmic)
      : result_(result), picture_(result, 128, result.is_2d ? 128 : 320, logarithmic) {}

  std::string draw() {
    svg_
        << R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 880 560" width="880" height="560" )"
        << R"(font-family="sans-serif" font-size="13">)" << '\n';
    fill(box(0, 0, 880, 560), "white");
    if (result_.is_2d) {
      draw_map();
    } else {
      draw_bars();
    }
    line(box(left, top, width, height), "#444");
    draw_ticks(result_.columns, [&](double along, const std::string &label) {
      line(concat("M", left + along * width, " ", bottom, "v5"), "#444");
      text(left + along * width, bottom + 20, "middle", label);
    });
    text(left + width / 2, bottom + 48, "middle", result_.columns.label);
    text(left + width / 2, top - 20, "middle", result_.is_2d ? "Joint histogram" : "Histogram",
         R"( font-size="17")");
    svg_ << "</svg>\n";
    return svg_.str();
  }

 private:
  // Where cell number `cell` starts along its axis, from 0 to 1. The last cell may be narrower.
  static double start_of(size_t cell, size_t cell_bins, const ResultAxis &axis) {
    return std::min(1.0, static_cast<double>(cell * cell_bins) / axis.bins);
  }
  double x_of(size_t column) const {
    return left + width * start_of(column, picture_.column_bins(), result_.columns);
  }
  double y_of(size_t row) const {
    return bottom - height * start_of(row, picture_.row_bins(), result_.rows);
  }

  void draw_bars() {
    for (const double tick : picture_.count_ticks()) {
      const double y = bottom - height * picture_.strength(tick);
      line(concat("M", left, " ", y, "H", right), "#ddd");
      text(left - 8, y + 4, "end", tick_text(tick, 1));
    }
    const double gap = picture_.columns() <= 64 ? 1 : 0;
    std::string bars;
    for (size_t i = 0; i < picture_.columns(); ++i) {
      const double length = std::max(height * picture_.strength(picture_.at(0, i)), 1.0);
      if (picture_.at(0, i) > 0)
        bars += box(x_of(i), bottom - length, std::max(x_of(i + 1) - x_of(i) - gap, 1.0), length);
    }
    fill(bars, "#225ea8");
    upright_text(20, picture_.legend());
  }

  void draw_map() {
    std::array<std::string, shade_count + 1>
        cells;  // One path for each shade keeps the file small.
    for (size_t row = 0; row < picture_.rows(); ++row) {
      for (size_t i = 0; i < picture_.columns(); ++i) {
        if (picture_.at(row, i) == 0) continue;
        cells[std::lround(shade_count * picture_.strength(picture_.at(row, i)))] +=
            box(x_of(i), y_of(row + 1), x_of(i + 1) - x_of(i), y_of(row) - y_of(row + 1));
      }
    }
    constexpr double key_step = height / (shade_count + 1);
    for (int shade = 0; shade <= shade_count; ++shade) {
      fill(cells[shade] + box(right + 16, bottom - (shade + 1) * key_step, 16, key_step),
           colour(shade));
    }
    for (const double tick : picture_.count_ticks()) {
      text(right + 38, bottom - height * picture_.strength(tick) + 4, "start", tick_text(tick, 1));
    }
    draw_ticks(result_.rows, [&](double along, const std::string &label) {
      line(concat("M", left, " ", bottom - along * height, "h-5"), "#444");
      text(left - 8, bottom - along * height + 4, "end", label);
    });
    upright_text(20, result_.rows.label);
    upright_text(866, picture_.legend());
  }

  // An ID is labelled at the middle of its bin, and a real number where it lies.
  template <class Draw>
  static void draw_ticks(const ResultAxis &axis, const Draw &draw_tick) {
    const double low = axis.edge(0);
    const double span = axis.edge(axis.bins) - low;
    const double id_width = axis.ranged ? 0 : 1;
    for (const double tick : round_ticks(low, low + span - id_width, id_width)) {
      draw_tick((tick + id_width / 2 - low) / span, tick_text(tick, span / 10));
    }
  }

  void fill(const std::string &path, const std::string &paint) {
    svg_ << R"(<path shape-rendering="crispEdges" fill=")" << paint << R"(" d=")" << path
         << "\"/>\n";
  }
  void line(const std::string &path, const char *paint) {
    svg_ << R"(<path fill="none" stroke=")" << paint << R"(" d=")" << path << "\"/>\n";
  }
  void text(double x, double y, const char *anchor, const std::string &words,
            const char *extra = "") {
    svg_ << R"(<text x=")" << x << R"(" y=")" << y << R"(" text-anchor=")" << anchor << '"' << extra
         << '>' << as_xml(words) << "</text>\n";
  }
  void upright_text(double x, const std::string &words) {
    text(-(top + height / 2), x, "middle", words, " transform=\"rotate(-90)\"");
  }

  const Result &result_;
  Picture picture_;
  std::ostringstream svg_;
};

}  // namespace

std::string svg_plot(const Result &result, bool logarithmic) {
  return Chart(result, logarithmic).draw();
}

}  // namespace cudalabs::histogram
