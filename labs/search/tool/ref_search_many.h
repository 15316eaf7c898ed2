// The scalar reference for many keywords: what every faster search must equal.
#pragma once

#include <string>
#include <vector>

#include "common/include/cudalabs/keyword_set.h"

void ref_search_many(const uint8_t *text, size_t size, const std::vector<std::string> &keywords,
                     bool ignore_case, cudalabs::KeywordMatches matches);
