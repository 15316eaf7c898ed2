#include "common/io/header.h"

#include "common/io/header_guess.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

// A number is a name only where the line is too short for it to be a position.
bool names_column(const Line &line, char delimiter, const TableOptions &options, bool by_number) {
  const std::vector<Cell> cells = line.split(delimiter);
  return std::ranges::any_of(options.columns, [&](const std::string &column) {
    if (is_number(column) && (!by_number || position_of(column).value_or(SIZE_MAX) < cells.size()))
      return false;
    return std::ranges::any_of(cells, [&](const Cell &cell) {
      return equal_ignoring_case(cell.unescaped(), trim(column));
    });
  });
}

// Of the `candidates`, the first that gives the header and the row as many cells.
char delimiter_between(const Line &header, const Line *row, std::string_view candidates,
                       const TableOptions &options) {
  for (const char delimiter : candidates) {
    if (row == nullptr) break;
    const size_t names = header.split(delimiter).size();
    const std::vector<Cell> cells = row->split(delimiter, names);
    // Blanks may as well part the words of a single column.
    const bool may_part = delimiter != ' ' || !options.columns.empty() ||
                          (!options.is_text && std::ranges::any_of(cells, holds_number));
    if (names > 1 && cells.size() == names && may_part) return delimiter;
    if (lacks_first_name(header, *row, delimiter, options.columns.empty())) return delimiter;
  }
  for (const char delimiter : candidates) {
    if (delimiter != ' ' && header.split(delimiter).size() > 1) return delimiter;
  }
  for (const char delimiter : {';', '\t', '|'}) {  // One column, and an empty one after it.
    if (row != nullptr && row->has(delimiter) && candidates.find(delimiter) != candidates.npos)
      return delimiter;
  }
  return candidates.size() == 1 ? candidates[0] : ',';
}

// `line` as the header, if some delimiter finds in it a name that --column gives.
std::optional<Heading> heading_if_named(const Line &line, size_t first_row, bool with_blanks,
                                        const Opening &opening, const TableOptions &options) {
  const auto as_data = [&](const Line &it) {
    return data_delimiter(it, nullptr, opening.delimiters, options);
  };
  const bool is_below_data = first_row > 1 && as_data(opening.lines[first_row - 2]);
  std::string naming = opening.delimiters;
  std::erase_if(naming, [&](char delimiter) {
    if (delimiter == ' ' && !with_blanks && line.split(' ').size() > 1) return true;
    const bool by_number = !is_below_data && as_data(line) == delimiter;
    return !names_column(line, delimiter, options, by_number);
  });
  if (naming.empty()) return std::nullopt;
  const Line *row = first_row < opening.lines.size() ? &opening.lines[first_row] : nullptr;
  return Heading{delimiter_between(line, row, naming, options), &line, first_row};
}

// A title may have the name too. So the header is the first such line that is as wide as the next,
// or else the widest above the numbers.
std::optional<Heading> heading_by_name(const Opening &opening, const TableOptions &options) {
  const std::vector<Line> &lines = opening.lines;
  const auto width = [](const Heading &of) { return of.header->split(of.delimiter).size(); };
  for (const bool with_blanks : {false, true}) {
    std::optional<Heading> best;
    for (size_t i = 0; i < lines.size(); ++i) {
      if (best && data_delimiter(lines[i], nullptr, opening.delimiters, options)) break;
      const auto found = heading_if_named(lines[i], i + 1, with_blanks, opening, options);
      if (!found) continue;
      if (width(*found) > 1 && i + 1 < lines.size() &&
          lines[i + 1].split(found->delimiter, width(*found)).size() == width(*found)) {
        return found;
      }
      if (!best || width(*found) > width(*best)) best = found;
    }
    if (best) return best;
  }
  // numpy.savetxt writes its header as a comment.
  if (!opening.comment) return std::nullopt;
  return heading_if_named(*opening.comment, 0, true, opening, options);
}

Heading heading_on_first_line(const std::string &file, const Opening &opening,
                              const TableOptions &options) {
  const Line &first = opening.lines[0];
  const Line *row = opening.lines.size() > 1 ? &opening.lines[1] : nullptr;
  const char delimiter = delimiter_between(first, row, opening.delimiters, options);
  const std::vector<Cell> names = first.split(delimiter);
  const std::optional<Line> &comment = opening.comment;
  if (comment && comment->split(delimiter).size() == names.size() &&
      (std::ranges::any_of(names, holds_number) || !is_blank(comment->text[1]))) {
    throw BadInput(file, ": the header may be the comment on line ", comment->number,
                   "; if so give --no-header, and if not --skip ", comment->number);
  }
  if (std::ranges::all_of(names, holds_number))
    print_note(
        concat(file, ": line ", first.number, " is the header: ", in_quotes(first.trimmed())));
  return {delimiter, &first, 1};
}

char delimiter_without_header(const Opening &opening, const TableOptions &options) {
  const Line &first = opening.lines[0];
  const auto by_numbers = data_delimiter(first, nullptr, opening.delimiters, options);
  if (by_numbers && !(options.is_text && options.columns.empty())) return *by_numbers;
  for (const char delimiter : opening.delimiters) {
    if (first.has(delimiter) && (delimiter != ' ' || !options.columns.empty())) return delimiter;
  }
  return opening.delimiters.size() == 1 ? opening.delimiters[0] : ',';
}

}  // namespace

// Any other row that is too long is a mistake, such as a decimal comma.
bool lacks_first_name(const Line &header, const Line &row, char delimiter, bool needs_quotes) {
  const std::vector<Cell> names = header.split(delimiter), cells = row.split(delimiter);
  if (names.empty() || cells.size() != names.size() + 1) return false;
  return (names[0].quoted && cells[0].quoted) ||
         (!needs_quotes && names.size() > 1 && is_blank(delimiter));
}

Heading find_heading(const std::string &file, const Opening &opening, const TableOptions &options) {
  if (opening.lines.empty()) return {};
  if (options.has_header == false) return {delimiter_without_header(opening, options)};
  const std::optional<Heading> named = heading_by_name(opening, options);
  if (named && (!options.has_header || named->first_row <= 1)) return *named;
  if (options.has_header) return heading_on_first_line(file, opening, options);
  // Whatever is guessed, a name that no line has will be refused, with the names that there are.
  if (options.takes_words && !std::ranges::all_of(options.columns, is_number))
    return heading_on_first_line(file, opening, options);
  return guess_heading(file, opening, options);
}

}  // namespace cudalabs
