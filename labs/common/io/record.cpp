#include "common/io/record.h"

#include <algorithm>
#include <array>
#include <utility>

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

// Whether the # that starts `rest` starts a comment. `cell` is the text of its cell before it, and
// `cells` are those before that.
bool starts_comment(std::string_view rest, std::string_view cell, const std::vector<Cell> &cells,
                    const Dialect &dialect) {
  if (dialect.comments == Comments::none || is_spreadsheet_error(rest)) return false;
  const bool has_gap = is_blank(rest[1]);
  if (cell.empty() && cells.empty()) return rest[1] != ',' && rest[1] != ';';  // Or it is a name.
  if (!is_blank(*(rest.data() - 1))) return false;
  if (cell.empty() && cells.back().text.empty())
    return has_gap && std::ranges::all_of(cells, &std::string_view::empty, &Cell::text);
  if (dialect.comments == Comments::whole_lines || is_digit(rest[1]))
    return false;  // As in "12 #4".

  // In "fix 12 # later", the number is part of a text. And ", #ff0000" is a cell.
  const std::string_view before = cell.empty() ? cells.back().text : cell;
  if (!is_number(before.substr(0, before.find_first_of(" \t"))) ||
      !is_number(before.substr(before.find_last_of(" \t") + 1)) ||
      (cell.empty() && !is_blank(dialect.delimiter) && !has_gap)) {
    return false;
  }
  if (cells.size() + (cell.empty() ? 0 : 1) >= dialect.needed_cells) return true;
  const char ends[] = {dialect.delimiter, '\n', '\0'};
  return (has_gap || !cell.empty()) && rest[rest.find_first_of(ends)] == '\n';
}

size_t find_closing_quote(std::string_view lines, size_t opening) {
  size_t quote = lines.find('"', opening + 1);
  while (quote != none && lines[quote + 1] == '"') quote = lines.find('"', quote + 2);
  return quote;
}

}  // namespace

std::string Cell::unescaped() const {
  std::string plain;
  for (size_t at = 0; at < text.size(); at += quoted && text[at] == '"' ? 2 : 1) plain += text[at];
  return plain;
}

BadInput never_closed(const std::string &file, size_t line) {
  return BadInput(file, ": line ", line, ": a quote is never closed, or not within 16 MiB");
}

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

    // A cell with a # in it is no number, so no later # in it can start a comment.
    for (bool may_comment = true; lines[at] != '\n' && !is_delimiter(lines[at]); ++at) {
      if (lines[at] != '#' || !std::exchange(may_comment, false)) continue;
      if (starts_comment(lines.substr(at), trim(lines.substr(start, at - start)), cells, dialect))
        break;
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
