// A web server's log, for the cases.
#pragma once

#include <string>

#include "common/huge_pages.h"
#include "common/random.h"

namespace cudalabs::search {

// Every line starts with a time in the same month. One in five, of about 80 bytes, has status 500.
inline std::string log_text(size_t size, Random &random) {
  auto text = large_buffer<std::string>(size, '\n');
  for_each_seeded_block(size, random, [&](size_t begin, size_t end, Random &draws) {
    std::string line =
        "2026-12-__T__:__:__Z host__ GET /api/v1/items/______ status=_00 bytes=__ ms=__\n";
    const std::string form = line;
    for (size_t at = begin; at < end; at += line.size()) {
      size_t blank = 0;
      const auto fill = [&](uint32_t digit) {
        blank = form.find('_', blank + 1);
        line[blank] = static_cast<char>('0' + digit);
      };
      for (const uint32_t bound : {28, 24, 60, 60, 100, 100, 100, 100, 0, 100, 100}) {
        const uint32_t number = draws.below(bound) + (bound == 28 ? 1 : 0);
        if (bound != 0) fill(number / 10);
        fill(bound != 0 ? number % 10 : draws.below(5) == 0 ? 5 : 2);
      }
      line.copy(&text[at], end - at);
    }
  });
  return text;
}

}  // namespace cudalabs::search
