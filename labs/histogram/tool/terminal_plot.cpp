#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <iomanip>
#include <sstream>

#include "histogram/tool/picture.h"
#include "histogram/tool/plots.h"

namespace cudalabs::histogram {
namespace {

constexpr size_t max_lines = 32;
constexpr int label_width = 11;

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 40
             ? std::min<size_t>(size.ws_col, 160)
             : 80;
}

std::string edge_text(const ResultAxis &axis, size_t bin) {
  return tick_text(axis.edge(bin), axis.edge(1) - axis.edge(0));
}

std::string bar(double length) {
  constexpr const char *eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto units = static_cast<size_t>(std::ceil(8 * length));
  std::string text;
  for (size_t i = 0; i < units / 8; ++i) text += "█";
  return text + eighths[units % 8];
}

void draw_bars(std::ostream &out, const Result &result, bool logarithmic) {
  const Picture picture(result, 1, max_lines, logarithmic);
  const int count_width = static_cast<int>(std::to_string(picture.greatest()).size());
  const size_t free_width = terminal_columns() - label_width - count_width - 4;
  out << result.columns.label << " (" << picture.legend() << ")\n";
  for (size_t cell = 0; cell < picture.columns(); ++cell) {
    const uint64_t count = picture.at(0, cell);
    out << std::setw(label_width) << edge_text(result.columns, cell * picture.column_bins()) << ' '
        << std::setw(count_width) << count << " │" << bar(picture.strength(count) * free_width)
        << '\n';
  }
}

void draw_map(std::ostream &out, const Result &result, bool logarithmic) {
  constexpr const char *shades[] = {" ", "·", "░", "▒", "▓", "█"};
  const size_t free_width = std::min<size_t>(terminal_columns() - label_width - 2, 2 * max_lines);
  const Picture picture(result, max_lines, free_width, logarithmic);
  const size_t cell_width = std::min<size_t>(free_width / picture.columns(), 4);
  const size_t map_width = cell_width * picture.columns();

  out << result.rows.label << " (up) against " << result.columns.label << " (across)\n";
  for (size_t row = picture.rows(); row-- > 0;) {
    out << std::setw(label_width) << edge_text(result.rows, row * picture.row_bins()) << " │";
    for (size_t x = 0; x < map_width; ++x) {
      out << shades[static_cast<size_t>(
          std::ceil(5 * picture.strength(picture.at(row, x / cell_width))))];
    }
    out << '\n';
  }
  out << std::string(label_width, ' ') << " └";
  for (size_t x = 0; x < map_width; ++x) out << "─";
  const std::string low = edge_text(result.columns, 0);
  out << '\n'
      << std::string(label_width + 2, ' ') << low << ' '
      << std::setw(static_cast<int>(map_width - std::min(map_width, low.size() + 1)))
      << edge_text(result.columns, result.columns.bins) << "\n·░▒▓█ up to " << picture.greatest()
      << " (" << picture.legend() << ")\n";
}

}  // namespace

std::string terminal_plot(const Result &result, bool logarithmic) {
  std::ostringstream out;
  (result.is_2d ? draw_map : draw_bars)(out, result, logarithmic);
  return out.str();
}

}  // namespace cudalabs::histogram
