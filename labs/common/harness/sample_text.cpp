#include "common/harness/sample_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstring>
#include <list>
#include <sstream>
#include <vector>

#include "common/cli/read_file.h"
#include "common/errors.h"
#include "common/huge_pages.h"
#include "simulator/simulator.h"

namespace cudalabs {
namespace {

// Roughly from the most frequent down.
constexpr const char *vocabulary =
    "the of and to a in that is was it for he with as his on be at by had not are but from or have "
    "an they which one you were her all she there would their we him been has when who will more "
    "no if out so said what up its about into than them can only other new some could time these "
    "two may then do first any my now such like our over man me even most made after also did many "
    "before must through back years where much your way well down should because each just those "
    "people how too little state good very make world still own see men work long get here between "
    "both life being under never day same another know while last might us great old year off come "
    "since against go came right used take three himself house during without again place around "
    "however home small found thought went say part once general high upon school every "
    "water public think almost enough government night system better nothing morning children "
    "important business present several country morning family possible together national problem "
    "evening history quickly journey village zero example picture machine knowledge mountain 1984";

// Each of these comes about once in 7,000 bytes.
constexpr const char *rare_words =
    "question railroad property surprise mirror corridor interior referred quarter library "
    "forward further married remember properly carried terrible brother correct research "
    "northern prepare return arrive proper regular various reader farmer river order ordinary "
    "straight treasure frontier rather purpose remark record corner measure forest carriage "
    "worker servant quarrel literary territory sorrow narrow horror barrier warrior orchard "
    "earlier program current recover require reserve surface traveller neighbour character";

// All have the same room, since a copy of a fixed size is several times as quick.
struct Word {
  explicit Word(const std::string &word) : size(word.copy(letters.data(), letters.size())) {}

  std::array<char, 16> letters{};
  size_t size;
};

// Each word stands here in proportion to its frequency, which falls with its rank by Zipf's law.
std::vector<Word> word_lottery() {
  std::istringstream words(vocabulary);
  std::vector<Word> lottery;
  double rank = 0;
  for (std::string word; words >> word;) {
    lottery.insert(lottery.end(), std::lround(300 / std::pow(++rank, 0.6)), Word(word));
  }
  std::istringstream rare(rare_words);
  for (std::string word; rare >> word;) lottery.insert(lottery.end(), 4, Word(word));
  return lottery;
}

void fill_with_sentences(std::span<char> block, Random &random) {
  static const std::vector<Word> lottery = word_lottery();
  std::vector<char> text(block.size() + sizeof(Word));
  char *at = text.data();
  for (bool starts_sentence = true; at < &text[block.size()];) {
    const Word &word = lottery[random.below(lottery.size())];
    std::memcpy(at, word.letters.data(), word.letters.size());
    if (starts_sentence) *at = static_cast<char>(std::toupper(*at));
    at += word.size;
    const uint32_t ending = random.below(64);
    starts_sentence = ending < 4;
    if (ending < 8) *at++ = starts_sentence ? '.' : ',';
    *at++ = ending % 13 == 0 ? '\n' : ' ';
  }
  std::copy(text.begin(), text.end() - sizeof(Word), block.begin());
}

template <class Fill>
std::string generate(size_t size, Random &random, const Fill &fill) {
  auto text = large_buffer<std::string>(size);
  for_each_seeded_block(size, random, [&](size_t begin, size_t end, Random &block_random) {
    fill(std::span(&text[begin], end - begin), block_random);
  });
  return text;
}

}  // namespace

std::string english_text(size_t size, Random &random) {
  return generate(size, random, fill_with_sentences);
}

std::string random_text(size_t size, Random &random, std::string_view alphabet) {
  return generate(size, random, [alphabet](std::span<char> block, Random &block_random) {
    for (char &byte : block) {
      byte = alphabet.empty() ? static_cast<char>(block_random.below(256))
                              : alphabet[block_random.below(alphabet.size())];
    }
  });
}

Text classic_text(const Options &options) {
  if (const auto path = options.text("input")) {
    if (options.has("size")) throw BadInput("--size does not go with --input");
    static const std::string text = read_file(*path);  // A pipe can be read only once.
    return as_text(text);
  }
  Random random(options.seed);
  const size_t usual = sim::is_running() ? 4 << 20 : 64 << 20;
  const size_t size = options.integer("size", 0, 1LL << 38).value_or(usual);
  static std::list<std::string> texts;
  return as_text(texts.emplace_back(english_text(size, random)));
}

}  // namespace cudalabs
