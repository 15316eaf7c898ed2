#include "search/problem.h"

#include "common/harness/compare.h"
#include "common/text/sample_text.h"
#include "search/ref_search.h"

namespace cudalabs::search {

Answer reference_answer(Text text, const Query &query, size_t capacity) {
  Answer answer;
  if (capacity > 0)
    ref_search(text.data(), text.size(), query.on_host(), {nullptr, 0, &answer.total});
  answer.offsets.resize(std::min<size_t>(answer.total, capacity));
  if (capacity == 0 || answer.total > 0) {
    ref_search(text.data(), text.size(), query.on_host(),
               {answer.offsets.data(), answer.offsets.size(), &answer.total});
  }
  return answer;
}

std::vector<Input> SearchProblem::inputs() const {
  return {{std::as_bytes(text_.text()), misalignment_},
          {std::as_bytes(query_.keyword.text()), misalignment_}};
}

Fault SearchProblem::find_fault(Bytes output) const {
  if (!gold_) gold_ = reference_answer(text_.text(), query_, capacity_);
  const auto words = view_as<uint64_t>(output);
  if (words[0] != gold_->total)
    return concat("the total is ", words[0], ", but should be ", gold_->total);

  const auto offsets = words.subspan(1, gold_->offsets.size());
  if (Fault fault = first_difference<uint64_t>("the offset of match", offsets, gold_->offsets))
    return fault;
  const Bytes spare = output.subspan(sizeof(uint64_t) + offsets.size_bytes());
  if (std::ranges::count(spare, poison) == std::ssize(spare)) return std::nullopt;
  return "the offsets were written past the last match";
}

std::unique_ptr<Problem> SearchProblem::with_other_data(Random &random) const {
  const std::string keyword = random_text(query_.keyword.size(), random, "abAB@`");
  std::string text = random_text(size(), random, "abAB@`");
  plant(text, keyword, 5, random);
  return std::make_unique<SearchProblem>(
      TextBlock(text), Query{TextBlock(keyword), query_.ignore_case}, capacity_, misalignment_);
}

void plant(std::string &text, std::string_view keyword, size_t count, Random &random) {
  for (size_t i = 0; i < count && keyword.size() <= text.size(); ++i) {
    text.replace(random.below(text.size() - keyword.size() + 1), keyword.size(), keyword);
  }
}

}  // namespace cudalabs::search
