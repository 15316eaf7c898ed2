// Seeded text for the classic runs and the cases.
#pragma once

#include <string>
#include <string_view>

#include "common/cli/options.h"
#include "common/random.h"
#include "common/text_block.h"

namespace cudalabs {

// Sentences of English words, drawn at about their natural frequencies.
std::string english_text(size_t size, Random &random);

// Each byte is drawn evenly from `alphabet`, or from all 256 when that is empty.
std::string random_text(size_t size, Random &random, std::string_view alphabet = "");

Option input_option();
Option text_size_option();

// The text of a classic run: the file of --input, or else --size bytes from the seed.
TextBlock classic_text(const Options &options);

}  // namespace cudalabs
