#include "common/io/table_layout.h"

#include <numeric>

#include "common/io/header_guess.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

std::string listed(const std::vector<std::string> &names) {
  constexpr size_t most = 20, longest = 60;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(names.size(), most); ++i)
    shown.push_back(printable(names[i].substr(0, longest)));
  return join(shown, ", ") +
         (names.size() > most ? concat(" and ", names.size() - most, " more") : "");
}

size_t find_column(const std::string &file, const std::vector<std::string> &names,
                   const std::string &column) {
  const auto matches = [&](const std::string &name) {
    return equal_ignoring_case(name, trim(column));
  };
  const auto found = std::ranges::count_if(names, matches);
  const size_t named = std::ranges::find_if(names, matches) - names.begin();
  const std::optional<size_t> position = position_of(column);
  const bool is_position = position && (names.empty() || *position < names.size());
  if (found > 1)
    throw BadInput(file, ": ", found, " columns are named ", in_quotes(column), "; give a number");
  if (found == 1 && is_position && named != *position) {
    throw BadInput(file, ": --column ", column, " could be a position, or the name of column ",
                   named + 1, "; to go by position, give --skip 1 --no-header");
  }
  if (found == 1 || is_position) return found == 1 ? named : *position;
  throw BadInput(file, ": there is no column ", in_quotes(column), "; ",
                 names.empty() ? "the file has no header, so give a number from 1"
                               : "the columns are " + listed(names));
}

// With none asked for, a first column without a name holds the rows' labels, and is left out.
std::vector<size_t> columns_to_read(const std::string &file, const std::vector<std::string> &names,
                                    const TableOptions &options) {
  std::vector<size_t> picked;
  picked.reserve(options.columns.size());
  for (const std::string &column : options.columns)
    picked.push_back(find_column(file, names, column));
  if (!picked.empty() || names.size() < 2) return picked;
  const bool has_labels = names[0].empty();
  if (!options.is_matrix && names.size() > (has_labels ? 2 : 1)) {
    throw BadInput(file, ": has ", names.size(), " columns (", listed(names),
                   "); pick one with --column");
  }
  if (!has_labels) return picked;
  print_note(file + ": its first column has no name, and is taken as row labels");
  picked.resize(names.size() - 1);
  std::iota(picked.begin(), picked.end(), 1);
  return picked;
}

// A line that the user has not called a header could be data, so none is skipped without a word.
void note_skipped_lines(const std::string &file, const Opening &opening, const Heading &heading,
                        size_t names) {
  if (heading.first_row == 0) return;
  const Line &last = opening.lines[heading.first_row - 1];
  if (heading.is_guessed) {
    print_note(
        concat(file, ": the text up to line ", last.number, " is taken as a header, not as data"));
  }
  for (size_t i = 0; i < heading.first_row; ++i) {
    const Line &line = opening.lines[i];
    if (&line != heading.header || (heading.is_guessed && (names < 2 || i > 0)))
      print_note(concat(file, ": line ", line.number, " is skipped: ", in_quotes(line.trimmed())));
  }
}

// Whether the first value that is not missing is a word. It consumes nothing.
bool starts_with_word(LineBuffer &buffer, const TableLayout &layout, const TableOptions &options) {
  const bool is_list = layout.picked.empty();
  std::vector<Cell> cells;
  for (size_t offset = 0;;) {
    const std::string_view rest = buffer.lines().substr(offset);
    if (is_list && layout.names.empty() && rest.size() > 9999 && is_digit(rest[0]) &&
        rest.substr(0, 9999).find('\n') == rest.npos) {
      return false;  // An enormous line of numbers need not be split for this.
    }
    const size_t length = rest.empty() ? 0 : split_record(rest, layout.dialect, cells);
    if (length == 0 && (rest.size() > longest_quote || !buffer.extend())) return false;
    if (length == 0) continue;
    offset += length;
    if (is_list && layout.names.empty()) split_at_blanks(cells);
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string_view text = cells[i].text;
      if ((!is_list && i != layout.picked[0]) || text.empty() || options.missing.has(text))
        continue;
      std::vector<Cell> parts = {{text}};  // "1 234" is a number that is ill spelled.
      split_at_blanks(parts);
      return !std::ranges::all_of(parts, holds_number);
    }
  }
}

}  // namespace

TableLayout read_layout(LineBuffer &buffer, const TableOptions &options) {
  const std::string &file = buffer.name();
  const Opening opening = read_opening(buffer, options);
  const Heading heading = find_heading(file, opening, options);
  const char delimiter = heading.delimiter;
  const Line *header = heading.header;
  const Line *row =
      heading.first_row < opening.lines.size() ? &opening.lines[heading.first_row] : nullptr;

  TableLayout layout{.first_line = opening.first_line};
  if (header != nullptr) {
    const bool needs_quotes = heading.is_guessed || options.columns.empty();
    if (row != nullptr && lacks_first_name(*header, *row, delimiter, needs_quotes)) {
      print_note(file +
                 ": its header is one name short, so each row is taken to start with a label");
      layout.names.emplace_back();
    }
    for (const Cell &cell : header->split(delimiter)) layout.names.push_back(cell.unescaped());
  }
  if (const Line *last = heading.first_row > 0 ? &opening.lines[heading.first_row - 1] : header) {
    layout.first_line = last->number + std::ranges::count(last->text, '\n');
    buffer.consume(last->end);
  }
  note_skipped_lines(file, opening, heading, layout.names.size());
  if (opening.lines.empty()) return layout;

  layout.picked = columns_to_read(file, layout.names, options);
  const size_t reach = layout.picked.empty() ? 0 : std::ranges::max(layout.picked) + 1;
  layout.dialect = {delimiter, options.comments, std::max(layout.names.size(), reach)};
  layout.width = layout.names.size();
  if (header == nullptr && delimiter == ' ' && reach > 0 && row != nullptr)
    layout.width = row->split(delimiter, reach).size();

  layout.holds_words =
      options.is_text || (options.takes_words && starts_with_word(buffer, layout, options));
  if (layout.holds_words && heading.is_guessed) throw words_need_header(file);
  // Between blanks, a cell that is left out shifts all after it, but no number before it.
  if (header == nullptr && reach == 1 && !layout.holds_words) layout.width = 0;
  if (layout.holds_words && delimiter == ' ' && reach > 0 && !options.delimiter)
    print_note(file + ": blanks are taken to part its cells; see --delimiter");
  if (layout.holds_words && layout.picked.empty()) {
    layout.picked = {0};
    layout.width = 1;
    if (delimiter == ' ') layout.dialect.delimiter = ',';
  }
  return layout;
}

}  // namespace cudalabs
