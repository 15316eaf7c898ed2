// Each named case is a way that a search for many keywords goes wrong.
#include "search/harness/many_cases.h"

namespace cudalabs::search {
namespace {

Maker listed(const std::string &text, const Words &keywords, ManySetting setting = {}) {
  return [=](Random &) { return many_problem(text, keywords, setting); };
}

struct Scatter {
  size_t text_size, words, shortest, longest;
  std::string alphabet = "abcdefghijklmnopqrstuvwxyz";
  std::string prefix = {};  // Of every keyword.
};

// Random keywords, here and there in a random text and at both its ends.
Maker scattered(const Scatter &form, ManySetting setting = {}) {
  return [=](Random &random) {
    Words keywords = random_words(form.words, form.shortest, form.longest, form.alphabet, random);
    for (std::string &keyword : keywords) keyword.insert(0, form.prefix);
    std::string text = random_text(form.text_size, random, form.alphabet);
    plant_some(text, keywords, form.text_size / (100 + 4 * form.longest), random);
    return many_problem(keywords.back() + text + keywords[0], keywords, setting);
  };
}

// Each is a prefix of the next, and the list is in another order.
Maker nested(size_t count, size_t run, ManySetting setting) {
  return [=](Random &random) {
    Words keywords;
    for (size_t i = 0; i < count; ++i) keywords.emplace_back(1 + i * 7 % count, 'a');
    const std::string quiet = random_text(2500, random, "abcdefghijklmnopqrstuvwxyz0123456789");
    return many_problem(quiet + std::string(run, 'a') + quiet, keywords, setting);
  };
}

// Few candidates, but each reaches far.
Problem near_misses(Random &) {
  const std::string run(150, 'a');
  std::string text;
  for (int i = 0; i < 80; ++i) text += "0123456789" + run + (i % 9 == 0 ? "b" : "");
  return many_problem(text, {"0123456789" + run + "b", "0123456789a", run + run});
}

// The stretches are dense, and long enough for most of their pieces to have room for notes.
Problem frequent_letter(Random &random) {
  Words keywords = random_words(9'000, 2, 9, "abcdefghijklmnopqrstuvwxyz", random);
  keywords.emplace_back("A");
  std::erase_if(keywords,
                [](const std::string &word) { return word.size() == 2 && word[0] > 'b'; });
  return many_problem(random_text(99'000'000, random, "Aabcdefghijklmnopqrstuvwxyz0123456789"),
                      keywords, {.capacity = SIZE_MAX, .misalignment = 3, .solver = "cpu"});
}

Problem many_past_32_bits(Random &) {
  std::string text((size_t{4} << 30) + 9'999, 'a');
  text.replace(text.size() - 10'002, 6, "needle");
  text.replace(text.size() - 99, 7, "thimble");
  return many_problem(std::move(text), {"thimble", "aaaaaa", "needle"},
                      {.capacity = 99, .solver = "cpu"});
}

ManySetting random_setting(Random &random) {
  return {random.size(16), random.below(2) == 0, random.below(16), random.below(2) == 0};
}

// Pieces of a text of few letters make many matches, overlaps, prefixes and repeats.
Problem random_dense(Random &random) {
  const std::string alphabet = random_text(1 + random.size(5), random, "abcdeABCDE@`\n\xe1");
  const std::string text = random_text(1 + random.size(15), random, alphabet);
  const size_t shortest = 1 + random.below(14);
  Words keywords(1 + random.size(7));
  for (std::string &keyword : keywords)
    keyword = (text + alphabet).substr(random.below(text.size()), shortest + random.size(5));
  return many_problem(text, keywords, random_setting(random));
}

Problem random_sparse(Random &random) {
  const size_t shortest = 2 + random.below(12);
  const Scatter form{.text_size = 200 + random.size(16),
                     .words = 1 + random.size(9),
                     .shortest = shortest,
                     .longest = shortest + random.size(6),
                     .prefix = random_text(random.size(4), random, "ab")};
  return scattered(form, random_setting(random))(random);
}

}  // namespace

Problem random_many_problem(Random &random) {
  return random.below(2) == 0 ? random_dense(random) : random_sparse(random);
}

std::vector<Case> many_cases() {
  using enum Size;
  using namespace std::string_literals;
  std::vector<Case> all = {
      {"many-empty", quick, listed("", {"a", "bc"})},
      {"many-inside", quick,
       listed("ushers she", {"hers", "she", "he", "s", "she", "ushers she!"})},
      {"many-zero-bytes", quick,
       listed("\0\0\0\0\0\0\0x\0\0\0\0\0\0"s, {"\0\0\0\0\0\0\0"s, "\0\0\0\0\0\0"s},
              {.misalignment = 3})},
      {"many-ignore-case", quick,
       listed("@Z[ `z{ @z[ caf\xc3\x89 CAF\xc3\xa9", {"@z[", "Caf\xc3\xa9", "@Z["},
              {.ignore_case = true})},
      {"many-nested", quick, nested(20, 900, {.capacity = 9001, .misalignment = 5})},
      {"many-count-only", quick, nested(50, 900, {.capacity = 0})},
      {"many-near-misses", quick, near_misses},
      {"many-short", quick, scattered({9'000, 20, 3, 9}, {.counts = false, .misalignment = 1})},
      {"many-medium", quick, scattered({9'000, 1500, 6, 12}, {.capacity = 50, .misalignment = 15})},
      {"many-long", quick, scattered({9'000, 40, 8, 70, ""}, {.ignore_case = true})},
      {"many-prefixed", quick, scattered({9'000, 9, 12, 14, "0123456789", "https://"})},
      {"many-large-filter", full, scattered({9'000, 9'000, 6, 7}, {.misalignment = 9})},
      {"many-stretches", large,
       scattered({9'000'000, 300, 6, 8}, {.capacity = SIZE_MAX, .solver = "cpu"})},
      {"many-frequent", large, frequent_letter},
      {"many-most-keywords", large, scattered({300'000, KeywordSet::max_keywords, 4, 9})},
      {"many-long-keywords", large, scattered({1'500'000, 5, 9, 100'000})},
      {"many-past-32-bits", huge, many_past_32_bits},
  };
  for (int i = 1; i <= 20; ++i)
    all.push_back({concat("many-random-", i), full, random_many_problem});
  std::ranges::move(many_benchmarks(), std::back_inserter(all));
  return all;
}

}  // namespace cudalabs::search
