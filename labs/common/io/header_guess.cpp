#include "common/io/header_guess.h"

#include <span>

#include "common/io/text.h"

namespace cudalabs {
namespace {

using Cells = std::vector<Cell>;

bool is_filled(const Cell &cell) { return !cell.text.empty(); }

// A mistyped number, or a spreadsheet's error, must not pass for the name of a column.
bool is_broken_value(std::string_view text) {
  const auto is_letter = [](char c) { return std::isalpha(c & 0xff) != 0 || (c & 0x80) != 0; };
  const bool has_digit = std::ranges::any_of(text, is_digit);
  return text.starts_with('#') || (has_digit && !is_letter(text[0]) && text[0] != '"' &&
                                   std::ranges::count_if(text, is_letter) < 3);
}

bool has_other_delimiter(const Cells &between_blanks) {
  return std::ranges::any_of(between_blanks, [](const Cell &cell) {
    return !cell.quoted && cell.text.find_first_of(",;|") != std::string_view::npos;
  });
}

// 0 if it is none.
int64_t year_in(const Cell &cell) {
  int64_t year = 0;
  const bool is_number = cell.text.size() == 4 && parse_number(cell.text, year) == Parsed::ok;
  return is_number && year >= 1800 && year < 2200 ? year : 0;
}

bool is_usual_name(const Cell &cell) {
  constexpr std::string_view names[] = {"id", "name", "key", "label", "index", "item", "country"};
  return std::ranges::any_of(names, std::bind_front(equal_ignoring_case, cell.text));
}

// Which of the lines of words above the first row of data is the header.
const Line *choose_header(std::span<const Line> texts, const Line &row, char delimiter) {
  const Line &last = texts.back();
  if (lacks_first_name(last, row, delimiter, true)) return &last;
  const auto names = [&](const Line &line) {
    return static_cast<size_t>(std::ranges::count_if(line.split(delimiter), is_filled));
  };
  const Line &fullest = *std::ranges::max_element(texts, {}, names);
  const size_t row_cells = row.split(delimiter, names(last)).size();
  if (delimiter == ' ') return names(last) == row_cells ? &last : nullptr;
  if (names(fullest) > 1 && names(fullest) >= row_cells) return &fullest;
  return row_cells == 1 || last.split(delimiter).size() > 1 ? &last : nullptr;
}

// One name above "5,25" or "1 234" may be a title over two values, or a header over one.
void reject_split_number(const std::string &file, const Line &row, char delimiter) {
  const std::string_view text = row.trimmed();
  if ((delimiter == ',' && (is_number(text) || may_group_thousands(text, ','))) ||
      (delimiter == ' ' && may_group_thousands(text, ' '))) {
    throw BadInput(
        file, ": line ", row.number, ": ", in_quotes(text), " could be one number or",
        " several; give --delimiter ';' for a decimal comma, or name the real delimiter");
  }
}

// Whether the first of `lines`, which has numbers, is a header all the same.
bool is_header_of_numbers(const std::string &file, std::span<const Line> lines, char delimiter,
                          const TableOptions &options) {
  const Cells first = lines[0].split(delimiter);
  if (first.size() < 2 || lines.size() < 2) return false;
  std::vector<Cells> rows;
  for (const Line &line : lines.subspan(1)) rows.push_back(line.split(delimiter, first.size()));
  if (rows[0].size() > first.size()) return false;
  const auto all_below = [&](size_t column, const auto &test) {
    return std::ranges::all_of(
        rows, [&](const Cells &row) { return column < row.size() && test(row[column]); });
  };
  const auto is_value = [&](const Cell &cell) {
    return holds_number(cell) || options.missing.has(cell.text);
  };

  size_t words = 0, counted = 0, years = 0, next_years = 0;
  bool has_word_over_numbers = false, has_quotes_over_none = false;
  for (size_t i = 0; i < first.size(); ++i) {
    const Cell &cell = first[i];
    const bool is_word = is_filled(cell) && !is_value(cell);
    const auto is_bare = [](const Cell &below) { return holds_number(below) && !below.quoted; };
    const auto is_unlike_year = [](const Cell &below) { return year_in(below) == 0; };
    words += is_word ? 1 : 0;
    counted += cell.text == std::to_string(counted) ? 1 : 0;
    years += year_in(cell) != 0 && all_below(i, is_unlike_year) ? 1 : 0;
    next_years +=
        i > 0 && year_in(cell) != 0 && std::abs(year_in(cell) - year_in(first[i - 1])) == 1;
    has_word_over_numbers |= is_word && all_below(i, holds_number);
    has_quotes_over_none |= holds_number(cell) && all_below(i, is_bare);
  }
  const bool has_index = !is_filled(first[0]) && all_below(0, is_filled);
  const bool has_label = has_index || is_usual_name(first[0]);
  if (has_index && counted + 1 == first.size()) return true;  // As pandas numbers its columns.
  if (has_quotes_over_none && std::ranges::all_of(first, &Cell::quoted)) return true;
  if (years > 1 && next_years > 0 && (words > 0 || has_index)) return true;

  const bool is_picked = !options.columns.empty();  // If not, a word in the line will be refused.
  if (has_index ||
      (is_picked && (has_label || has_word_over_numbers || (years > 1 && next_years > 0)))) {
    throw BadInput(file, ": line ", lines[0].number, ": ", in_quotes(lines[0].trimmed()),
                   " could be a header or data; give --header or --no-header");
  }
  if ((is_picked && words > 0) || counted == first.size() || years > 1)
    print_note(concat(file, ": line ", lines[0].number, " is taken as data; see --header"));
  return false;
}

}  // namespace

std::optional<size_t> position_of(const std::string &column) {
  int64_t number = 0;
  if (parse_number(column, number) != Parsed::ok || number < 1) return std::nullopt;
  return number - 1;
}

std::optional<char> data_delimiter(const Line &line, const Line *above, std::string_view allowed,
                                   const TableOptions &options) {
  const auto is_value = [&](const Cell &cell) {
    return holds_number(cell) || options.missing.has(cell.text);
  };
  const auto fits_header = [&](char delimiter) {
    const size_t names = above != nullptr ? above->split(delimiter).size() : 0;
    const Cells cells = line.split(delimiter, names);
    return names > 1 && cells.size() == names && std::ranges::any_of(cells, is_value) &&
           (delimiter != ' ' || !has_other_delimiter(cells));
  };
  const auto is_list = [&](char delimiter) {
    Cells cells = line.split(delimiter);
    if (delimiter == '\t' && cells.size() < 2) return false;
    if (delimiter == ',') split_at_blanks(cells);
    return std::ranges::count_if(cells, is_value) == std::ranges::count_if(cells, is_filled);
  };
  const auto has_numbers = [&](char delimiter) {
    const Cells cells = line.split(delimiter);
    const size_t numbers = std::ranges::count_if(cells, holds_number);
    if (delimiter != ' ') return numbers > 0;
    // Between blanks, a number may be a word of a title, or of a cell between commas.
    const auto picks_number = [&](const std::string &column) {
      const size_t position = position_of(column).value_or(SIZE_MAX);
      return position < cells.size() && holds_number(cells[position]);
    };
    return 2 * numbers > cells.size() ||
           (!has_other_delimiter(cells) && std::ranges::any_of(options.columns, picks_number));
  };
  for (const std::function<bool(char)> &test :
       std::initializer_list<std::function<bool(char)>>{fits_header, is_list, has_numbers}) {
    for (const char delimiter : allowed) {
      if (line.has(delimiter) && test(delimiter)) return delimiter;
    }
  }

  // What is left is a single value, or words.
  const Cells cells = line.split(allowed[0]);
  if (cells.size() != 1 || !(is_value(cells[0]) || is_broken_value(cells[0].text))) return {};
  for (const char delimiter : allowed) {
    if (above != nullptr && delimiter != ' ' && above->split(delimiter).size() > 1)
      return delimiter;
  }
  return allowed.size() == 1 ? allowed[0] : ',';
}

Heading guess_heading(const std::string &file, const Opening &opening,
                      const TableOptions &options) {
  const std::span<const Line> lines = opening.lines;
  const auto delimiter_of = [&](size_t row, bool looks_above) {
    return data_delimiter(lines[row], looks_above ? &lines[row - 1] : nullptr, opening.delimiters,
                          options);
  };
  // The first line may be a title with a number in it, if words and a header follow.
  const auto is_title = [&](char delimiter) {
    const Cells cells = lines[0].split(delimiter);
    const auto is_word = [](const Cell &cell) { return is_filled(cell) && !holds_number(cell); };
    if (lines.size() < 3 || std::ranges::none_of(cells, is_word)) return false;
    const auto next = delimiter_of(2, true);
    return next && !delimiter_of(1, true) &&
           lines[1].split(*next).size() >= lines[2].split(*next).size();
  };
  size_t row = 0;
  std::optional<char> delimiter;
  for (; row < lines.size(); ++row) {
    delimiter = delimiter_of(row, row > 0);
    if (delimiter && (row > 0 || !is_title(*delimiter))) break;
  }
  if (row == lines.size() && options.takes_words) throw words_need_header(file);
  if (row == lines.size()) {
    throw BadInput(file, ": line ", lines[0].number, ": found ", in_quotes(lines[0].trimmed()),
                   ", and no numbers follow it; see --skip, --na and --no-comments");
  }

  Heading heading{*delimiter, nullptr, row, true};
  if (row > 0) heading.header = choose_header(lines.first(row), lines[row], *delimiter);
  if (row > 0 && heading.header == nullptr && opening.delimiters.size() > 1)
    reject_split_number(file, lines[row], *delimiter);
  if (heading.header == nullptr &&
      is_header_of_numbers(file, lines.subspan(row), *delimiter, options)) {
    heading.header = &lines[row];
  }
  if (heading.header != nullptr) heading.first_row = heading.header - lines.data() + 1;
  return heading;
}

}  // namespace cudalabs
