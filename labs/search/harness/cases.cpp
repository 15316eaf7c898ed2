// The cases, and how a result is judged. Each named case is a way that searches go wrong.
#include "common/harness/machine.h"
#include "search/harness/lab.h"

namespace cudalabs::search {
namespace {

constexpr size_t gibibyte = size_t{1} << 30;

struct Setting {
  size_t capacity = 1 << 16;
  size_t misalignment = 0;
  bool ignore_case = false;
};

Arguments searching(std::string text, const std::string &keyword, Setting setting = {}) {
  return arguments_of(std::move(text), {keyword, setting.ignore_case}, setting.capacity)
      .misaligned_by({setting.misalignment, setting.misalignment});
}

Inputs fixed(const std::string &text, const std::string &keyword, Setting setting = {}) {
  return [=](Random &) { return searching(text, keyword, setting); };
}

std::string letters(size_t count, char letter = 'a') { return std::string(count, letter); }

// Every command lists the cases, so a long text is made only when its case is used.
Inputs after_letters(size_t count, const std::string &end) {
  return [=](Random &) { return searching(letters(count) + end, letters(9)); };
}

// Back to back at an odd period, so that matches straddle every boundary in every way.
Inputs tiled(const std::string &keyword, size_t misalignment) {
  return [=](Random &) {
    std::string text = keyword;
    while (text.size() < 200'000) text += (keyword.size() % 2 == 0 ? "." : "") + keyword;
    return searching(text, keyword, {.misalignment = misalignment});
  };
}

// Planted whole, and with only its last byte wrong.
Inputs long_keyword(size_t keyword_size) {
  return [=](Random &random) {
    const std::string keyword = random_text(keyword_size, random);
    const std::string near_miss =
        keyword.substr(0, keyword_size - 1) + static_cast<char>(~keyword.back());
    return searching(keyword + near_miss + random_text(777, random) + keyword, keyword);
  };
}

// The keyword's only rare bytes are in its middle. It stands at both ends of the text, and so does
// all of it but one end.
Inputs rare_middle(bool is_whole, size_t misalignment) {
  const std::string keyword = letters(40) + "Needle" + letters(45);
  const size_t cut = is_whole ? 0 : 1;
  return fixed(keyword.substr(cut) + letters(70'000) + "b" + keyword.substr(1) + "nEEDLE" +
                   letters(99) + keyword.substr(0, keyword.size() - cut),
               keyword, {.misalignment = misalignment, .ignore_case = is_whole});
}

// The reference would take hours on these, but their answers are plain. No offsets are kept.
Inputs in_all_a(const std::string &keyword, uint64_t total, size_t size = gibibyte) {
  return [=](Random &) {
    return searching(letters(size), keyword, {.capacity = 0}).with_answer(std::array{total});
  };
}

Arguments offsets_past_32_bits(Random &random) {
  std::string text = letters(4 * gibibyte + 9'999);
  for (const size_t bound : {2 * gibibyte, 4 * gibibyte}) {
    for (const size_t at : {bound - 3, bound + 9 + random.below(9'000)})
      text.replace(at, 6, "needle");
  }
  return searching(std::move(text), "needle");
}

// Few letters and a repeating text make many matches, overlaps and near misses.
Inputs random_case(Random &random) {
  const std::string alphabet = random_text(1 + random.below(4), random, "abAB\n\xe1");
  const std::string period = random_text(1 + random.size(12), random, alphabet);
  const size_t size = 1 + random.size(20);
  std::string text;
  while (text.size() < size) text += period;
  plant(text, "b", random.size(8), random);

  const size_t start = random.below(text.size());
  const std::string keyword = text.substr(start, 1 + random.size(7));
  return fixed(text, keyword, {random.size(20), random.below(16), random.below(2) == 0});
}

Exercise this_exercise() {
  using enum Size;
  using namespace std::string_literals;
  const std::string runs = letters(20'000) + "b" + letters(299) + "b" + letters(9'000) + "b";
  const std::vector<Exercise::NamedCase> cases = {
      {"empty", fixed("", "a")},
      {"longer-than-text", fixed("abc", "abcd")},
      {"whole-text", fixed("a whole text", "a whole text", {.misalignment = 7})},
      {"overlap", fixed("aaaa", "aa")},
      {"zero-bytes", fixed("\0\0x\0\0"s, "\0\0"s, {.misalignment = 3})},
      {"high-bytes", fixed("caf\xc3\xa9 \xff\xc3\x89", "\xc3\xa9", {.ignore_case = true})},
      {"ignore-case", fixed("@Z[ `z{ @z[ @Z{", "@z[", {.ignore_case = true})},
      {"short-buffer", fixed(letters(5000), "a", {.capacity = 2049})},
      {"count-only", fixed(letters(5000), "aaa", {.capacity = 0})},
      {"boundaries-3", tiled("the", 1)},
      {"boundaries-8", tiled("question", 15)},
      {"boundaries-41", tiled("a keyword that is longer than a warp is!!", 9)},
      {"runs", fixed(runs, letters(300), {.misalignment = 5})},
      {"runs-then-b", fixed(runs, letters(299, 'A') + "b", {.ignore_case = true})},
      {"zero-runs", fixed(letters(9'001, 0), letters(99, 0), {.misalignment = 11})},
      {"long-keyword", long_keyword(5'003)},
      {"rare-middle", rare_middle(true, 13)},
      {"rare-middle-cut", rare_middle(false, 0)},
      {"short-runs", fixed(runs, letters(64), {.misalignment = 5})},
      {"short-runs-many-groups", after_letters(4'200'000, runs), full},
      {"short-runs-long-text", after_letters(17'000'000, runs), full},
      {"long-runs", fixed(letters(9'100) + "b" + letters(9'050), letters(9'000)), full},
      {"longest-keyword", long_keyword(Keyword::max_size), full},
      {"total-past-24-bits", in_all_a("a", (1 << 24) + 3, (1 << 24) + 3), grid},
      {"periodic", in_all_a(letters(4095) + "b", 0), timed},
      {"all-match", in_all_a(letters(4096), gibibyte - 4095), timed},
      {"offsets-past-32-bits", offsets_past_32_bits, huge},
      {"total-past-32-bits", in_all_a("a", 4 * gibibyte + 3, 4 * gibibyte + 3), huge},
  };
  return {
      .cases = cases,
      .random_case = random_case,
      .counted = all_matches(english_text, 1 << 20, {"question"}),
      .timed = [](Random &it) { return searching(english_text(gibibyte / 8, it), "question"); }};
}

}  // namespace

void plant(std::string &text, std::string_view keyword, size_t count, Random &random) {
  for (size_t i = 0; i < count && keyword.size() <= text.size(); ++i)
    text.replace(random.below(text.size() - keyword.size() + 1), keyword.size(), keyword);
}

Inputs all_matches(decltype(english_text) *make_text, size_t size, const Query &query,
                   decltype(ref_search) *search) {
  return [=](Random &random) {
    std::string text = make_text(size, random);
    uint64_t total = 0;
    search(as_text(text).data(), size, query.on_host(), {nullptr, 0, &total});
    return arguments_of(std::move(text), query, total);
  };
}

Rules rules() {
  const auto find_fault = [](const Arguments &of, Bytes output) -> Fault {
    const std::span<const uint64_t> matches = view_as<uint64_t>(output);
    if (Fault fault = compare_matches(matches, view_as<uint64_t>(of.gold))) return fault;
    const auto spare = matches.subspan(std::min(1 + matches[0], matches.size()));
    if (is_poison(std::as_bytes(spare))) return std::nullopt;
    return "the offsets were written past the last match";
  };
  const auto other_data = [](const Sizes &of, Random &random) {
    const Query query{random_text(of[1], random, "abAB@`"), of[2] != 0};
    std::string text = random_text(of[0], random, "abAB@`");
    plant(text, query.keyword, 5, random);
    return arguments_of(std::move(text), query, of[3]);
  };
  return {on_cpu("ref", ref_search), find_fault, other_data};
}

Lab handout_lab() {
  using enum Command;
  const Lab lab{
      .name = "search",
      .summary =
          "Finds the byte offset of every match of a keyword. Exits with 1 if run finds none.",
      .options = {input_option,
                  size_option,
                  {"keyword", "K", {classic}, "the classic run's keyword (default: question)"},
                  {"keyword-file", "F", {classic, run}, "take every byte of F as the keyword"},
                  {"ignore-case", "", {classic, run}, "let letters match in either case", 'i'}},
      .variants = {on_gpu(), floor_that_reads(1)},
      .past_random_sizes = "short-runs-many-groups",
      .largest_simulated_case = 1 << 19};
  return lab_of(this_exercise(), rules(), lab);
}

}  // namespace cudalabs::search
