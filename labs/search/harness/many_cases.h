// The inputs of a search for many keywords, for `check` and `bench`. Each brings its own variants.
#pragma once

#include "search/harness/lab.h"
#include "search/tool/many_query.h"

namespace cudalabs::search {

using Words = std::vector<std::string>;

struct ManySetting {
  size_t capacity = 1 << 16;  // SIZE_MAX is as many as there are matches.
  bool counts = true;
  size_t misalignment = 0;
  bool ignore_case = false;
  const char *solver = "ref";  // The variant that gives the answer.
};

Problem many_problem(std::string text, Words keywords, const ManySetting &setting = {});

// From `shortest` to `longest` bytes of `alphabet` each, or of any bytes if that is empty.
Words random_words(size_t count, size_t shortest, size_t longest, std::string_view alphabet,
                   Random &random);

// Copies `count` keywords, drawn at random, into `text`.
void plant_some(std::string &text, const Words &keywords, size_t count, Random &random);

Problem random_many_problem(Random &random);
std::vector<Case> many_cases();  // With the benchmarks last.
std::vector<Case> many_benchmarks();

}  // namespace cudalabs::search
