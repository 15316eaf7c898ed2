#include "histogram/tool/input/side_by_side.h"

#include <algorithm>

#include "common/errors.h"
#include "common/io/table/fields.h"
#include "common/io/text.h"

namespace cudalabs::histogram {

size_t SideBySide::add(std::string name, std::unique_ptr<ValueReader> reader, size_t fields) {
  files_.push_back({std::move(name), std::move(reader), fields});
  return files_.size() - 1;
}

void SideBySide::match_shapes() {
  const File *grid = nullptr;
  bool have_one_order = true;
  for (const File &file : files_) {
    const FileShape shape = file.reader->shape();
    if (file.reader->is_text() || shape.lengths.size() < 2) {
      have_one_order = false;
      continue;
    }
    if (grid == nullptr) grid = &file;
    const FileShape first = grid->reader->shape();
    if (shape.lengths != first.lengths) {
      throw BadInput("the shapes do not match: ", grid->name, " is ", first.text(), " and ",
                     file.name, " is ", shape.text());
    }
    have_one_order &= shape.fortran_order == first.fortran_order;
  }
  if (have_one_order || files_.size() == 1) return;
  for (File &file : files_) file.reader = in_row_order(std::move(file.reader), file.name);
}

size_t SideBySide::File::records_left() {
  const auto size = [&] { return std::visit([](auto values) { return values.size(); }, batch); };
  while (!has_ended && used == size()) {
    const std::optional<Batch> next = reader->next();
    has_ended = !next;
    batch = next.value_or(batch);
    used = 0;
  }
  return has_ended ? 0 : (size() - used) / fields;
}

size_t SideBySide::File::records_before_gap() const {
  const std::span<const size_t> gaps = reader->gaps();
  const auto next = std::ranges::lower_bound(gaps, used);
  return next != gaps.end() ? (*next - used) / fields : SIZE_MAX;
}

size_t SideBySide::records_at_hand() {
  while (true) {
    size_t records = SIZE_MAX, whole = SIZE_MAX;
    for (File &file : files_) {
      records = std::min(records, file.records_left());
      whole = std::min(whole, file.records_before_gap());
    }
    if (whole == 0) {  // At the end, one file may have more empty rows.
      for (File &file : files_) file.used += file.has_ended ? 0 : file.fields;
      records_so_far_ += records > 0 ? 1 : 0;
      continue;
    }
    const auto longer = std::ranges::find(files_, false, &File::has_ended);
    if (longer == files_.end()) refuse_blank_lines();
    if (records > 0 || longer == files_.end()) return std::min(records, whole);
    const File &shorter = *std::ranges::find(files_, true, &File::has_ended);
    throw BadInput(shorter.name, ": ends after ", count_of(records_so_far_, "value"), ", but ",
                   longer->name, " has more",
                   shorter.reader->blank_lines().first_line > 0 ? "; see --blank-lines" : "");
  }
}

// The files had equal lengths with their blank lines skipped. If blank lines stand for missing
// values, the lengths might be equal too, but other values would be paired. Then the user must say
// which is meant.
void SideBySide::refuse_blank_lines() const {
  for (const File &file : files_) {
    for (const File &other : files_) {
      const BlankLines its = file.reader->blank_lines(), others = other.reader->blank_lines();
      const bool could_pair = others.among_values <= its.among_values &&
                              its.among_values <= others.among_values + others.at_end;
      if (its.places == others.places || !could_pair) continue;
      throw BadInput(file.name, ": line ", its.first_line, " is blank, which changes how it pairs",
                     " with ", other.name, "; give --blank-lines missing or --blank-lines skip");
    }
  }
}

BatchPart SideBySide::part(size_t file, size_t field, size_t records) const {
  const File &of = files_[file];
  return {*of.reader, of.batch, of.used + field, records, of.fields};
}

void SideBySide::advance(size_t records) {
  for (File &file : files_) file.used += records * file.fields;
  records_so_far_ += records;
}

}  // namespace cudalabs::histogram
