// Seeded text for the classic runs and the cases.
#pragma once

#include <string>
#include <string_view>

#include "common/cli/options.h"
#include "common/random.h"
#include "common/text_span.h"

namespace cudalabs {

// Sentences of English words, drawn at about their natural frequencies.
std::string english_text(size_t size, Random &random);

// Each byte is drawn evenly from `alphabet`, or from all 256 when that is empty.
std::string random_text(size_t size, Random &random, std::string_view alphabet = "");

inline const Option input_option{
    "input", "FILE", {Command::classic}, "time and compare on this file"};
inline const Option size_option{
    "size", "N", {Command::classic}, "bytes of generated text (default: 64 MiB)"};

// The file of --input, or else --size bytes from the seed. It lasts as long as the program.
Text classic_text(const Options &options);

}  // namespace cudalabs
