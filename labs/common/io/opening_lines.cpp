#include "common/io/opening_lines.h"

#include "common/io/text.h"

namespace cudalabs {
namespace {

constexpr size_t most_opening_lines = 100, longest_opening = 1 << 20;

// The length of the line that starts `lines`, with any line breaks in quotes. 0 if it is not whole.
size_t record_length(std::string_view lines) {
  const size_t first_line = lines.find('\n') + 1;
  if (lines.substr(0, first_line).find('"') == std::string_view::npos) return first_line;
  std::vector<Cell> cells;
  size_t longest = 0;
  for (const char delimiter : {',', ';', '\t'})
    longest = std::max(longest, split_record(lines, {delimiter}, cells));
  return longest;
}

// A list may be one enormous line, whose start tells as much as the whole.
std::string shortened(std::string_view line) {
  if (line.size() <= longest_opening || !is_digit(line[line[0] == '-' ? 1 : 0]))
    return std::string(line);
  const std::string_view start = line.substr(0, line.find_last_of(all_delimiters, longest_opening));
  return start.find_first_of("\"\n") == start.npos ? concat(start, "\n") : std::string(line);
}

std::string_view next_line(LineBuffer &buffer) {
  if (buffer.lines().empty()) buffer.extend();
  return buffer.lines().substr(0, buffer.lines().find('\n') + 1);
}

}  // namespace

std::string_view Line::trimmed() const {
  return trim(std::string_view(text).substr(0, text.size() - 1));
}

Opening read_opening(LineBuffer &buffer, const TableOptions &options) {
  Opening opening{.delimiters = std::string(all_delimiters)};
  for (; opening.first_line <= options.skipped_lines && !next_line(buffer).empty();
       ++opening.first_line) {
    buffer.consume(next_line(buffer).size());
  }
  if (options.skipped_lines > 0 && next_line(buffer).empty())
    print_note(buffer.name() + ": --skip leaves none of its lines");
  if (const std::string_view hint = next_line(buffer); hint.starts_with("sep=")) {
    if (hint[4] != '\n' && hint[4] != '\r') opening.delimiters = hint[4];
    buffer.consume(hint.size());
    ++opening.first_line;
  }
  if (options.delimiter) opening.delimiters = *options.delimiter;

  std::vector<Line> &lines = opening.lines;
  for (size_t offset = 0, number = opening.first_line; lines.size() < most_opening_lines;) {
    if (lines.size() > 2 && offset > longest_opening) break;
    const std::string_view rest = buffer.lines().substr(offset);
    const size_t length = record_length(rest);
    if (length == 0 && rest.size() <= longest_quote && buffer.extend()) continue;
    if (length == 0 && offset < buffer.lines().size()) throw never_closed(buffer.name(), number);
    if (length == 0) break;

    offset += length;
    Line line{shortened(rest.substr(0, length)), number, offset, options.comments};
    number += std::ranges::count(line.text, '\n');
    if (std::ranges::all_of(all_delimiters, [&](char d) { return !line.split(d).empty(); })) {
      lines.push_back(std::move(line));
    } else if (lines.empty() && line.text.starts_with('#')) {
      line.text[0] = ' ';
      opening.comment = std::move(line);
    }
  }
  return opening;
}

}  // namespace cudalabs
