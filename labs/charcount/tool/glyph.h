// How a byte or a character is shown in a table.
#pragma once

#include <string>

namespace cudalabs::charcount {

// Itself if it prints, or else an escape such as \n, \x1b or \u200b.
std::string byte_glyph(unsigned char byte);
std::string character_glyph(char32_t code);

// As in U+4E2D.
std::string code_point_name(char32_t code);

}  // namespace cudalabs::charcount
