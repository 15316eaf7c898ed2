// Small helpers for text and messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudalabs {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// Without leading and trailing blanks, no-break spaces included.
std::string_view trim(std::string_view text);

// Folds ASCII and the other letters that the C library knows.
bool equal_ignoring_case(std::string_view a, std::string_view b);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string> &parts, std::string_view separator);

// As in "1 bin" and "2 bins".
std::string count_of(size_t count, std::string_view noun);

// With control characters and invalid UTF-8 written as \xNN, so that it is safe on a terminal.
std::string printable(std::string_view text);

// The user's text as a message shows it: printable, shortened and in quotes.
std::string in_quotes(std::string_view text);

// One line on standard error, unless it has been printed before.
void print_note(std::string_view message);
void print_warning(std::string_view message);

}  // namespace cudalabs
