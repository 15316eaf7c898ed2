// What a KeywordSet holds.
#pragma once

#include "search/library/nibble_filter.h"

namespace cudalabs::search {

struct KeywordTables {
  Automaton automaton;
  HashFilter hashes;
  NibbleFilter nibbles;
};

// Of a compiled set. The pointers lead into `copy` of its data, or else into the set itself.
KeywordTables tables_of(const KeywordSet &set, const void *copy = nullptr);

}  // namespace cudalabs::search
