#include "search/harness/many_cases.h"

namespace cudalabs::search {
namespace {

Problem problem_for(const std::shared_ptr<const ManyQuery> &query, std::string letters,
                    ManySetting setting) {
  const auto kept = std::make_shared<const std::string>(std::move(letters));
  const Text text = as_text(*kept);
  if (setting.capacity == SIZE_MAX)
    setting.capacity = query->answer(text, {}, setting.solver).total;
  const ManyOutput form{setting.capacity, setting.counts ? query->keywords.size() : 0};
  Problem problem{query->operands(text, form), text.size()};
  problem.find_fault = [form,
                        gold = query->answer(text, form, setting.solver)](Bytes output) -> Fault {
    const auto read = [&](size_t start, size_t bytes) { return output.subspan(start, bytes); };
    if (Fault fault = gold.find_fault(form, read)) return fault;
    const size_t written = gold.offsets.size(), spare = form.capacity - written;
    const Bytes offsets =
        read((form.first_offset() + written) * sizeof(uint64_t), spare * sizeof(uint64_t));
    if (is_poison(offsets) && is_poison(output.last(spare * sizeof(uint32_t)))) return std::nullopt;
    return "the output was written past the last match";
  };
  // Other keywords would have tables of another size, so only the text changes.
  problem.with_other_data = [=](Random &random) {
    std::string other = random_text(kept->size(), random, "abAB@`");
    plant_some(other, query->keywords, 20, random);
    return problem_for(query, std::move(other), setting);
  };
  problem.misalignments = {setting.misalignment};
  problem.variant_for = [query](const Variant &chosen) -> const Variant * {
    if (chosen.is_floor) return &chosen;
    if (chosen.name == "ref") return nullptr;  // It gave the answer, or would take too long.
    return named_or_null(query->variants, chosen.name);
  };
  return problem;
}

}  // namespace

Problem many_problem(std::string text, Words keywords, const ManySetting &setting) {
  return problem_for(std::make_shared<const ManyQuery>(std::move(keywords), setting.ignore_case),
                     std::move(text), setting);
}

Words random_words(size_t count, size_t shortest, size_t longest, std::string_view alphabet,
                   Random &random) {
  const std::string letters = random_text(count * longest, random, alphabet);
  Words words(count);
  for (size_t i = 0; i < count; ++i)
    words[i] = letters.substr(i * longest, shortest + random.below(longest - shortest + 1));
  return words;
}

void plant_some(std::string &text, const Words &keywords, size_t count, Random &random) {
  for (size_t i = 0; i < count; ++i)
    plant(text, keywords[random.below(keywords.size())], 1, random);
}

}  // namespace cudalabs::search
