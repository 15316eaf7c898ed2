// The benchmarks of a search for many keywords, each on 1 GiB. They write every match.
#include <map>
#include <set>

#include "search/harness/log_text.h"
#include "search/harness/many_cases.h"

namespace cudalabs::search {
namespace {

constexpr size_t timed_size = size_t{1} << 30;
// `check` compares the CPU path with the reference, which would take minutes here.
constexpr ManySetting listing{.capacity = SIZE_MAX, .counts = false, .solver = "cpu"};
constexpr ManySetting counting{.capacity = 0, .solver = "cpu"};

// The words that the text has, rarest first.
Words vocabulary_of(const std::string &text, size_t shortest) {
  std::map<std::string, size_t> counts;
  std::istringstream sample(text.substr(0, text.rfind(' ', 200'000)));
  for (std::string word; sample >> word;) {
    const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    if (word.size() >= shortest && std::ranges::all_of(word, is_lower)) ++counts[word];
  }
  Words words;
  for (const auto &[word, count] : counts) words.push_back(word);
  std::ranges::sort(words, {},
                    [&](const std::string &word) { return std::tie(counts[word], word); });
  return words;
}

// Ten of the text's rare words, which together match once in about 800 bytes. Its vocabulary is
// small, so the others are made up of halves of its words, and planted once in 4 KiB.
Words rare_words_in(std::string &text, size_t count, Random &random) {
  const Words known = vocabulary_of(text, 6);
  Words words(known.begin(), known.begin() + 10);
  std::set<std::string> taken(known.begin(), known.end());
  const auto any = [&]() -> const std::string & { return known[random.below(known.size())]; };
  while (words.size() < count) {
    std::string word = any().substr(0, random.between(2, 4));
    for (const size_t size = random.between(6, 10); word.size() < size;) {
      const std::string &other = any();
      word += other.substr(other.size() - random.between(2, 4));
    }
    if (taken.insert(word).second) words.push_back(word);
  }
  if (count > 10) plant_some(text, words, text.size() / 4096, random);
  return words;
}

Maker in_english(size_t count, const ManySetting &setting, const Words &more = {}) {
  return [=](Random &random) {
    std::string text = english_text(timed_size, random);
    Words words = rare_words_in(text, count - more.size(), random);
    words.insert(words.end(), more.begin(), more.end());
    return many_problem(std::move(text), words, setting);
  };
}

// Every line of the log has the start that they share.
Problem paths_in_log(Random &random) {
  Words paths = random_words(1000, 6, 6, "0123456789", random);
  for (std::string &path : paths) path.insert(0, "GET /api/v1/items/");
  return many_problem(log_text(timed_size, random), paths, listing);
}

// Two of the keys are in every line, one is in a line in twenty, and two are in none.
Problem keys_in_json(Random &random) {
  auto text = large_buffer<std::string>(timed_size, '\n');
  for_each_seeded_block(text.size(), random, [&](size_t begin, size_t end, Random &draws) {
    for (size_t at = begin; at < end;) {
      const std::string line = concat(
          R"({"time":)", 1'700'000'000 + draws.below(1 << 26), R"(,"level":"info","user_id":)",
          draws.below(1'000'000), R"(,"path":"/api/v1/items/)", draws.below(100'000),
          R"(","status":200,"bytes":)", draws.below(50'000),
          draws.below(20) == 0 ? R"(,"error":"timed out")" : "", R"(,"agent":"curl/8.5.0"})", "\n");
      at += line.copy(&text[at], end - at);
    }
  });
  return many_problem(
      std::move(text),
      {R"("user_id":)", R"("status":)", R"("error":)", R"("trace_id":)", R"("retries":)"}, listing);
}

// 1000 keywords match at every place.
Problem nested_runs(Random &) {
  Words runs;
  for (size_t size = 1; size <= 1000; ++size) runs.emplace_back(size, 'a');
  return many_problem(std::string(timed_size, 'a'), runs, counting);
}

}  // namespace

std::vector<Case> many_benchmarks() {
  std::vector<Case> all = {
      {"words-10", Size::timed, in_english(10, listing)},
      {"words-1000", Size::timed, in_english(1000, listing)},
      {"words-counted", Size::timed, in_english(1000, counting)},
      {"words-short", Size::timed, in_english(1000, listing, {"zero", "old", "cat"})},
      {"words-frequent", Size::timed, in_english(1000, listing, {"the", "of", "and", "I"})},
      {"words-100000", Size::timed, in_english(KeywordSet::max_keywords, listing)},
      {"words-prefixed", Size::timed, paths_in_log},
      {"words-json", Size::timed, keys_in_json},
      {"words-nested", Size::timed, nested_runs},
  };
  for (Case &each : all) each.bench_variants = {"opt", "read"};
  for (Case &each : std::span(all).first(2)) each.bench_variants.emplace_back("cpu");
  return all;
}

}  // namespace cudalabs::search
