#include "common/io/record.h"

#include <algorithm>
#include <array>

#include "common/io/number.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

constexpr size_t none = std::string_view::npos;

// A spreadsheet writes these in place of a value, so they are not comments.
bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array errors = {"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                 "#NAME?", "#NUM!",   "#NULL!"};
  return std::ranges::any_of(errors, [&](const char *error) { return text.starts_with(error); });
}

// Whether the # at `hash` starts a comment: it opens the line, or follows a number and a blank.
bool starts_comment(std::string_view lines, size_t hash) {
  if (is_spreadsheet_error(lines.substr(hash))) return false;
  std::string_view before = trim(lines.substr(0, hash));
  if (before.empty())
    return lines[hash + 1] != ',' && lines[hash + 1] != ';';  // Or a column's name.
  if (!is_blank(lines[hash - 1])) return false;
  if (before.ends_with(',') || before.ends_with(';')) {
    if (lines[hash + 1] != ' ') return false;  // Perhaps a cell such as #ff0000.
    before.remove_suffix(1);
  }
  // In "fix 12 # later", the number is part of a text.
  const std::string_view cell = trim(before.substr(before.find_last_of("\t,;|") + 1));
  return is_number(cell.substr(0, cell.find(' '))) && is_number(cell.substr(cell.rfind(' ') + 1));
}

size_t find_closing_quote(std::string_view lines, size_t opening) {
  size_t quote = lines.find('"', opening + 1);
  while (quote != none && lines[quote + 1] == '"') quote = lines.find('"', quote + 2);
  return quote;
}

}  // namespace

size_t split_record(std::string_view lines, Dialect dialect, std::vector<Cell> &cells) {
  const char delimiter = dialect.delimiter;
  const auto is_delimiter = [&](char c) { return delimiter == ' ' ? is_blank(c) : c == delimiter; };
  cells.clear();
  size_t at = 0;
  for (bool more = true; more; ++at) {
    while (is_blank(lines[at]) && (delimiter == ' ' || lines[at] != delimiter)) ++at;
    const size_t start = at;
    const bool quoted = lines[at] == '"';
    if (quoted) at = find_closing_quote(lines, at);
    if (at == none) return 0;
    const size_t closing = at;

    while (lines[at] != '\n' && !is_delimiter(lines[at]) &&
           (lines[at] != '#' || !dialect.has_comments || !starts_comment(lines, at))) {
      ++at;
    }
    const std::string_view text = trim(lines.substr(start, at - start));
    if (quoted && text.size() == closing + 1 - start) {
      cells.push_back({trim(text.substr(1, text.size() - 2)), true});
    } else {
      cells.push_back({text});
    }
    if (lines[at] == '#') at = lines.find('\n', at);
    more = lines[at] != '\n';
  }
  while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
  return at;
}

void split_at_blanks(std::vector<Cell> &cells) {
  const auto has_blank = [](const Cell &cell) {
    return !cell.quoted && std::ranges::any_of(cell.text, is_blank);
  };
  if (std::ranges::none_of(cells, has_blank)) return;
  std::vector<Cell> words;
  for (Cell cell : cells) {
    while (!cell.quoted) {
      const std::string_view word(cell.text.begin(), std::ranges::find_if(cell.text, is_blank));
      if (word.size() == cell.text.size()) break;
      words.push_back({word});
      cell.text = trim(cell.text.substr(word.size()));
    }
    words.push_back(cell);
  }
  cells = std::move(words);
}

}  // namespace cudalabs
