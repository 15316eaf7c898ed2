#include "search/library/many/automaton.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/cpu/interrupts.h"
#include "common/include/cudalabs/keyword.h"

namespace cudalabs::search {
namespace {

// Limits on the rows. 32 entries a node give every node a row if the keywords are ordinary words.
// All rows together take at most 16 MiB.
constexpr size_t row_entries_a_node = 32, most_row_entries = 4 << 20;

}  // namespace

BuiltAutomaton::BuiltAutomaton(KeywordList keywords, bool ignore_case) : Automaton{} {
  keyword_count = keywords.size();
  longest = std::ranges::max(keywords, {}, &std::string_view::size).size();
  number_symbols(keywords, ignore_case);
  grow_trie(keywords);
  list_families(link_nodes());
}

void BuiltAutomaton::number_symbols(KeywordList keywords, bool ignore_case) {
  const Keyword letters{nullptr, 0, ignore_case};
  std::array<bool, 256> is_used{};
  for (const std::string_view keyword : keywords) {
    for (const char byte : keyword) is_used[letters.fold(byte)] = true;
  }
  const size_t used = std::ranges::count(is_used, true);
  symbol_count = std::min(used + 1, is_used.size());
  own_symbols.resize(is_used.size());
  for (size_t byte = 0, next = 0; byte < is_used.size(); ++byte)
    own_symbols[byte] = is_used[byte] ? next++ : used;
  for (size_t byte = 0; byte < is_used.size(); ++byte)
    own_symbols[byte] = own_symbols[letters.fold(byte)];
  symbols = own_symbols.data();
}

// Builds the trie level by level. At each level, every keyword moves down by one symbol. The
// keywords are sorted by their node and then by their next symbol, so those that share a child are
// adjacent. Among equal keywords, the first in the list comes first.
void BuiltAutomaton::grow_trie(KeywordList keywords) {
  struct Step {
    uint32_t node, symbol, keyword;
    auto operator<=>(const Step &) const = default;
  };
  std::vector<Step> steps(keywords.size());
  for (uint32_t i = 0; i < steps.size(); ++i) steps[i].keyword = i;
  own_nodes = {{0, 0, no_keyword}};
  own_labels = {0};
  for (size_t depth = 1; !steps.empty(); ++depth) {
    stop_if_interrupted();
    for (Step &step : steps)
      step.symbol = symbols[static_cast<uint8_t>(*(keywords[step.keyword].end() - depth))];
    if (!std::ranges::is_sorted(steps)) std::ranges::sort(steps);
    uint32_t parent = UINT32_MAX;
    for (Step &step : steps) {
      if (step.node != parent || step.symbol != own_labels.back()) {
        parent = step.node;
        ++own_nodes[parent].first_child;  // For now, the number of children.
        own_nodes.push_back({0, 0, no_keyword});
        own_labels.push_back(step.symbol);
      }
      step.node = own_nodes.size() - 1;
      uint32_t &ending_here = own_nodes.back().keyword;
      if (keywords[step.keyword].size() == depth) ending_here = std::min(ending_here, step.keyword);
    }
    std::erase_if(steps, [&](const Step &step) { return keywords[step.keyword].size() == depth; });
  }
  own_nodes.push_back({0, 0, no_keyword});  // Where the last node's children end.
  for (uint32_t next = 1; Node &node : own_nodes) next += std::exchange(node.first_child, next);
  nodes = own_nodes.data();
  labels = own_labels.data();
}

// Fills in the fallbacks and the rows, from the root down. A node's fallback is nearer the root, so
// it is complete by the time it is needed.
//
// For each keyword, it returns the longest other keyword that is a prefix of it. A keyword that has
// none gets itself. A repeated keyword gets no_keyword.
std::vector<uint32_t> BuiltAutomaton::link_nodes() {
  const size_t node_count = own_labels.size();
  const size_t entries = std::min(row_entries_a_node * node_count, most_row_entries);
  row_count = std::clamp<size_t>(entries / symbol_count, 1, node_count);
  own_rows.resize(size_t{row_count} * symbol_count);
  rows = own_rows.data();
  const auto row_of = [&](size_t node) { return &own_rows[node * symbol_count]; };

  std::vector<uint32_t> prefixes(keyword_count, no_keyword);
  for (uint32_t parent = 0; parent < node_count; ++parent) {
    if (parent % 4096 == 0) stop_if_interrupted();
    const uint32_t fallback = nodes[parent].fallback;
    const bool has_row = parent < row_count;
    if (has_row && parent > 0) std::copy_n(row_of(fallback), symbol_count, row_of(parent));
    for (uint32_t child = nodes[parent].first_child; child < nodes[parent + 1].first_child;
         ++child) {
      const State shorter = parent == 0 ? 0 : after_symbol(fallback, labels[child]);
      Node &node = own_nodes[child];
      node.fallback = shorter / 2;
      if (node.keyword == no_keyword) {
        node.keyword = keyword_of(shorter);
      } else {
        prefixes[node.keyword] = has_match(shorter) ? keyword_of(shorter) : node.keyword;
      }
      if (has_row) row_of(parent)[labels[child]] = state_of(child);
    }
  }
  return prefixes;
}

// A family has no more members than its longest keyword has bytes. So the lists take linear space.
void BuiltAutomaton::list_families(const std::vector<uint32_t> &prefixes) {
  own_family_starts = {0};
  for (uint32_t keyword = 0; keyword < keyword_count; ++keyword) {
    for (uint32_t member = keyword; prefixes[member] != no_keyword; member = prefixes[member]) {
      own_families.push_back(member);
      if (prefixes[member] == member) break;
    }
    const auto members = std::span(own_families).subspan(own_family_starts.back());
    std::ranges::sort(members);
    largest_family = std::max<uint32_t>(largest_family, members.size());
    own_family_starts.push_back(own_families.size());
  }
  family_starts = own_family_starts.data();
  families = own_families.data();
}

}  // namespace cudalabs::search
