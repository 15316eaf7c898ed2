// A profile as the table and the page show it: by kernel, and then by source line.
#pragma once

#include "simulator/views/words.h"

namespace cudalabs::sim {

struct ListedLine {
  Metrics counts;
  // Instructions that use one array in the same pattern, as in an unrolled loop, count as one.
  std::vector<AccessProfile> accesses;
};

// The file of the kernel itself comes before those of the functions that it calls.
struct ReadingOrder {
  std::string first_file;

  bool operator()(const SourceLine &a, const SourceLine &b) const {
    return a.file == b.file ? a.line < b.line
                            : b.file != first_file && (a.file == first_file || a.file < b.file);
  }
};

struct Listing {
  std::string kernel;
  Metrics total;
  // None for a kernel of a library, such as Thrust.
  std::map<SourceLine, ListedLine, ReadingOrder> lines;
};

// The kernels that ran the most instructions, up to `most`, in the order of their first launches.
std::vector<Listing> list_kernels(const Profile &profile, size_t most);

// The bytes from each lane's address to the next lane's, if at least three in four lanes agree.
std::optional<int64_t> stride_of(const Request &request);

// A column of a table: a count, or its ratio to another.
struct Column {
  const char *first_words, *last_word;  // The heading, on two lines.
  Count count, per = nullptr;

  std::string text(const Metrics &counts) const;  // Empty for a count of zero.
};

// The columns that have anything to show, given the total of all rows.
std::vector<Column> columns_for(const Metrics &total);

}  // namespace cudalabs::sim
