// Aho and Corasick's automaton, which finds any number of keywords and reads each byte once. It is
// what keeps the worst case linear, on the CPU and on the GPU.
//
// It is built on the keywords reversed, and reads the text backwards. So its state tells the
// longest keyword that starts at the latest byte. Every other that starts there is a prefix of that
// one. Those are its family, which is listed beforehand, so matches never need sorting.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common/include/cudalabs/keyword_set.h"

namespace cudalabs::search {

using KeywordList = std::span<const std::string_view>;

struct Automaton {
  static constexpr uint32_t no_keyword = UINT32_MAX;

  // A node of the trie stands for an ending of a keyword. Nodes are numbered level by level, so a
  // node's children go up to the next node's first child.
  struct Node {
    uint32_t first_child;
    uint32_t fallback;  // The node of the longest proper prefix that has one.
    uint32_t keyword;   // The longest that is a prefix, or all of it.
  };

  // Twice a node's number, plus 1 if it has a keyword. A search starts with 0.
  using State = uint32_t;
  static constexpr bool has_match(State state) { return state % 2 != 0; }
  constexpr State state_of(uint32_t node) const {
    return 2 * node + (nodes[node].keyword == no_keyword ? 0 : 1);
  }
  constexpr uint32_t keyword_of(State state) const {
    return has_match(state) ? nodes[state / 2].keyword : no_keyword;
  }

  // Takes the byte before the latest one.
  constexpr State after(State state, uint8_t byte) const {
    return after_symbol(state / 2, symbols[byte]);
  }

  // A text spends most of its time near the root, where each node has a row with every answer.
  constexpr State after_symbol(uint32_t node, uint32_t symbol) const {
    for (; node >= row_count; node = nodes[node].fallback) [[unlikely]] {
      if (const uint32_t child = child_of(node, symbol)) return state_of(child);
    }
    return rows[node * symbol_count + symbol];
  }

  // 0 if there is none.
  constexpr uint32_t child_of(uint32_t node, uint32_t symbol) const {
    for (uint32_t low = nodes[node].first_child, high = nodes[node + 1].first_child; low < high;) {
      const uint32_t middle = (low + high) / 2;
      if (labels[middle] == symbol) return middle;
      labels[middle] < symbol ? low = middle + 1 : high = middle;
    }
    return 0;
  }

  // A keyword and those that are its prefixes, in the order of the list. A repeat has none.
  constexpr std::span<const uint32_t> family(uint32_t keyword) const {
    return {families + family_starts[keyword], family_starts[keyword + 1] - family_starts[keyword]};
  }

  // Writes the matches at `offset`, where `keyword` is the longest, from number `slot` on.
  constexpr void write_family(uint32_t keyword, uint64_t offset, uint64_t slot,
                              const KeywordMatches &matches) const {
    for (const uint32_t member : family(keyword)) {
      if (slot >= matches.capacity) return;
      matches.offsets[slot] = offset;
      matches.keywords[slot++] = member;
    }
  }

  uint32_t keyword_count, longest, largest_family;
  uint32_t symbol_count, row_count;
  const uint8_t *symbols;  // Of each byte. Those in no keyword share one, which keeps rows short.
  const State *rows;
  const Node *nodes;
  const uint8_t *labels;  // The symbol that leads to each node. Those of siblings rise.
  const uint32_t *family_starts, *families;
};

// Builds an automaton, and owns the arrays that it points to.
struct BuiltAutomaton : Automaton {
  BuiltAutomaton(KeywordList keywords, bool ignore_case);
  BuiltAutomaton(const BuiltAutomaton &) = delete;
  BuiltAutomaton &operator=(const BuiltAutomaton &) = delete;

  std::vector<uint8_t> own_symbols, own_labels;
  std::vector<State> own_rows;
  std::vector<Node> own_nodes;
  std::vector<uint32_t> own_family_starts, own_families;

 private:
  void number_symbols(KeywordList keywords, bool ignore_case);
  void grow_trie(KeywordList keywords);
  std::vector<uint32_t> link_nodes();
  void list_families(const std::vector<uint32_t> &prefixes);
};

}  // namespace cudalabs::search
