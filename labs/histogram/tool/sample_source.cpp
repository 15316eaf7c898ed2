#include "histogram/tool/sample_source.h"

#include <algorithm>
#include <filesystem>

#include "common/io/fields.h"
#include "common/io/file_options.h"
#include "common/io/text.h"

namespace cudalabs::histogram {
namespace {

constexpr size_t chunk_samples = 1 << 20;
constexpr const char *fraction_advice = "; real numbers need --range";

// What file number `file` of `files` gets of a repeated option.
std::vector<std::string> share_of(const std::vector<std::string> &picks, size_t file,
                                  size_t files) {
  if (picks.size() > 2) throw BadInput("a histogram has at most two columns or channels");
  return files == 2 && picks.size() == 2 ? std::vector{picks[file]} : picks;
}

}  // namespace

SampleSource::SampleSource(std::vector<InputFile> files, const Options &options)
    : reals_(options.has("range")), inputs_(files.size()) {
  for (size_t file = 0; file < files.size(); ++file) {
    ReadOptions read = read_options(options);
    read.reals = reals_;
    read.table.fraction_advice = fraction_advice;
    read.table.is_paired = files.size() == 2;
    read.table.columns = share_of(read.table.columns, file, files.size());
    read.channels = share_of(read.channels, file, files.size());

    Input &input = inputs_[file];
    input.name = files[file].name();
    input.reader = open_values(std::move(files[file]), read);
    const auto &picks = read.channels.empty() ? read.table.columns : read.channels;
    const char *kind = read.channels.empty() ? "column " : "channel ";
    input.fields = std::max<size_t>(picks.size(), 1);
    for (size_t field = 0; field < input.fields; ++field) {
      const std::string name = std::filesystem::path(input.name).filename();
      sides_.push_back({&input, field,
                        picks.empty() ? name
                                      : concat(name, ": ", is_number(picks[field]) ? kind : "",
                                               printable(picks[field]))});
    }
  }
  if (inputs_.size() == 2) match_shapes();
}

void SampleSource::match_shapes() {
  const Shape first = reader(0).shape();
  const Shape second = reader(1).shape();
  const bool both_are_grids = !reader(0).is_text() && !reader(1).is_text() &&
                              first.lengths.size() > 1 && second.lengths.size() > 1;
  if (both_are_grids && first.lengths != second.lengths) {
    throw BadInput("the shapes do not match: ", inputs_[0].name, " is ", first.text(), " and ",
                   inputs_[1].name, " is ", second.text());
  }
  if (both_are_grids && first.fortran_order == second.fortran_order) return;
  for (Input &input : inputs_) input.reader = in_row_order(std::move(input.reader), input.name);
}

void SampleSource::require_ids_for(const Binning &binning) {
  const auto below = [](int64_t bins) {
    return IntegerRange{
        0, bins - 1,
        concat("for ", count_of(bins, "bin"), " (0 to ", bins - 1, "); see --bins and --range")};
  };
  sides_.back().range = below(binning.columns.bins);
  if (is_paired()) {
    sides_[0].range = below(binning.rows.bins);
  } else if (binning.rows.bins > 1) {
    packed_ = binning;
    sides_[0].range = {0, (int64_t{binning.rows.bins} << binning.row_shift) - 1,
                       concat("for IDs that are packed as column | row << ", binning.row_shift)};
  }
}

// Rows of two values are far more likely to be pairs than packed IDs.
void SampleSource::refuse_two_columns() const {
  const std::vector<uint64_t> lengths = reader(0).shape().lengths;
  if (!packed_ || lengths.size() != 2 || lengths[1] != 2) return;
  throw BadInput(inputs_[0].name, ": has two columns; to pair them, give --column 1 --column 2");
}

size_t SampleSource::Input::records_left() {
  const auto size = [&] { return std::visit([](auto values) { return values.size(); }, *batch); };
  while (batch && used == size()) {
    batch = reader->next();
    used = 0;
    if (!batch) break;
    is_float32 = std::holds_alternative<std::span<const float>>(*batch);
    is_short_integer = std::visit([](auto values) { return sizeof values[0] <= 2; }, *batch);
  }
  return batch ? (size() - used) / fields : 0;
}

// Only a file that is paired with another has gaps, and its records are single values.
size_t SampleSource::Input::records_before_gap() const {
  const std::span<const size_t> gaps = reader->gaps();
  const auto next = std::ranges::lower_bound(gaps, used);
  return next != gaps.end() ? *next - used : SIZE_MAX;
}

// As NumPy finds a type for both sides of a pair.
bool SampleSource::is_float32() const {
  return std::ranges::any_of(inputs_, &Input::is_float32) &&
         std::ranges::all_of(inputs_,
                             [](auto &it) { return it.is_float32 || it.is_short_integer; });
}

template <class Sample, class Value>
void SampleSource::convert(const Side &side, std::span<const Value> values,
                           std::span<Sample> samples) const {
  const Input &input = *side.input;
  for (size_t i = 0, at = input.used + side.field; i < samples.size(); ++i, at += input.fields) {
    if (std::integral<Sample> && !side.range.contains(values[at])) [[unlikely]] {
      throw not_in(side.range, values[at], *input.reader, at, fraction_advice);
    }
    samples[i] = static_cast<Sample>(values[at]);  // NOLINT(bugprone-signed-char-misuse): a number.
  }
  if constexpr (std::integral<Sample>) {
    for (size_t i = 0; packed_ && i < samples.size(); ++i) {
      if (samples[i] % (1U << packed_->row_shift) < packed_->columns.bins) continue;
      throw BadInput(input.reader->place(input.used + i), ": ", samples[i], " is out of range ",
                     side.range.meaning);
    }
  }
}

template <class Sample>
size_t SampleSource::fill_chunks() {
  size_t filled = 0;
  while (filled < chunk_samples) {
    const size_t first = inputs_.front().records_left();
    const size_t second = inputs_.back().records_left();
    if (first == 0 && second == 0) break;
    const size_t whole =
        std::min(inputs_.front().records_before_gap(), inputs_.back().records_before_gap());
    if (whole == 0) {  // The pair is skipped. At the end, one file may have more empty rows.
      for (Input &input : inputs_) input.used += input.batch ? 1 : 0;
      samples_so_far_ += first > 0 && second > 0 ? 1 : 0;
      continue;
    }
    if (first == 0 || second == 0) {
      throw BadInput(inputs_[first == 0 ? 0 : 1].name, ": ends after ",
                     count_of(samples_so_far_, "value"), ", but ", inputs_[first == 0 ? 1 : 0].name,
                     " has more");
    }
    const size_t count = std::min({first, second, whole, chunk_samples - filled});
    for (Side &side : sides_) {
      side.chunk.resize(std::max(side.chunk.size(), (filled + count) * sizeof(Sample)));
      const std::span samples(reinterpret_cast<Sample *>(side.chunk.data()) + filled, count);
      std::visit([&](auto values) { convert(side, values, samples); }, *side.input->batch);
    }
    for (Input &input : inputs_) input.used += count * input.fields;
    filled += count;
    samples_so_far_ += count;
  }
  return filled;
}

Samples SampleSource::next() {
  for (Input &input : inputs_) input.records_left();
  refuse_two_columns();
  Samples samples;
  if (!reals_) {
    samples.width = fill_chunks<uint32_t>();
  } else if (is_float32()) {
    samples.type = SampleType::f32;
    samples.width = fill_chunks<float>();
  } else {
    samples.type = SampleType::f64;
    samples.width = fill_chunks<double>();
  }
  samples.pitch = samples.width;
  samples.values = sides_[0].chunk.data();
  if (is_paired()) samples.paired = sides_[1].chunk.data();
  return samples;
}

}  // namespace cudalabs::histogram
