#include "common/io/table/fields.h"

#include <cstring>
#include <utility>

#include "common/errors.h"
#include "common/io/image/image.h"
#include "common/io/table/header.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

constexpr size_t brightness = SIZE_MAX;  // Not a field: it is computed from the first three.

// Picks fields from records of `stride` values. The source's batches must hold whole records.
class FieldReader : public ValueReader {
 public:
  FieldReader(std::unique_ptr<ValueReader> source, size_t stride, std::vector<size_t> picks,
              FileShape shape)
      : source_(std::move(source)),
        stride_(stride),
        picks_(std::move(picks)),
        shape_(std::move(shape)) {}

  std::optional<Batch> next() override {
    const std::optional<Batch> batch = source_->next();
    if (!batch) return std::nullopt;
    return std::visit([&](auto values) { return pick(values); }, *batch);
  }

  std::string place(size_t index) const override {
    const size_t field = picks_[index % picks_.size()];
    return source_->place(index / picks_.size() * stride_ + (field == brightness ? 0 : field));
  }
  FileShape shape() const override { return shape_; }
  const Image *image() const override { return source_->image(); }

 private:
  // Rec. 601, rounded as Pillow does it.
  template <class T>
  static T brightness_of(const T *rgb) {
    return static_cast<T>((rgb[0] * 19595.0 + rgb[1] * 38470.0 + rgb[2] * 7471.0 + 32768) / 65536);
  }

  template <class T>
  Batch pick(std::span<const T> values) {
    bytes_.resize(values.size() / stride_ * picks_.size() * sizeof(T));
    auto *picked = reinterpret_cast<T *>(bytes_.data());
    size_t count = 0;
    for (size_t record = 0; record < values.size(); record += stride_) {
      for (const size_t field : picks_) {
        picked[count++] =
            field == brightness ? brightness_of(&values[record]) : values[record + field];
      }
    }
    return std::span<const T>(picked, count);
  }

  std::unique_ptr<ValueReader> source_;
  size_t stride_;
  std::vector<size_t> picks_;
  FileShape shape_;
  std::vector<std::byte> bytes_;
};

class RowOrderReader : public ValueReader {
 public:
  RowOrderReader(ValueReader &source, std::string file)
      : file_(std::move(file)), shape_{source.shape().lengths} {
    while (const std::optional<Batch> batch = source.next()) {
      type_ = *batch;
      const auto bytes = std::visit([](auto values) { return std::as_bytes(values); }, *batch);
      stored_.insert(stored_.end(), bytes.begin(), bytes.end());
    }
  }

  std::optional<Batch> next() override {
    return std::visit([&]<class T>(std::span<const T>) { return next_of<T>(); }, type_);
  }
  std::string place(size_t index) const override {
    return concat(file_, ": ", shape_.index_text(batch_start_ + index));
  }
  FileShape shape() const override { return shape_; }

 private:
  template <class T>
  std::optional<Batch> next_of() {
    const uint64_t total = stored_.size() / sizeof(T);
    batch_start_ += batch_.size() / sizeof(T);
    const size_t count = std::min(shape_.batch_size(), total - batch_start_);
    batch_.resize(count * sizeof(T));
    if (count == 0) return std::nullopt;
    for (size_t i = 0; i < count; ++i) {
      uint64_t stored_index = 0;
      uint64_t rest = batch_start_ + i;
      for (size_t axis = shape_.lengths.size(); axis-- > 0; rest /= shape_.lengths[axis]) {
        stored_index = stored_index * shape_.lengths[axis] + rest % shape_.lengths[axis];
      }
      std::memcpy(&batch_[i * sizeof(T)], &stored_[stored_index * sizeof(T)], sizeof(T));
    }
    return std::span(reinterpret_cast<const T *>(batch_.data()), count);
  }

  std::string file_;
  FileShape shape_;
  Batch type_;  // Only its element type is used.
  std::vector<std::byte> stored_, batch_;
  uint64_t batch_start_ = 0;
};

std::optional<size_t> numbered(const std::string &text, size_t count) {
  const std::optional<size_t> position = position_of(text);
  return position && *position < count ? position : std::nullopt;
}

size_t find_channel(const Image &image, const std::string &name) {
  constexpr std::pair<const char *, char> names[] = {{"red", 'r'},   {"green", 'g'}, {"blue", 'b'},
                                                     {"alpha", 'a'}, {"grey", 'y'},  {"gray", 'y'}};
  if (const auto number = numbered(name, image.channels.size())) return *number;
  for (const auto &[word, letter] : names) {
    if (!equal_ignoring_case(name, word) && !equal_ignoring_case(name, {&letter, 1})) continue;
    if (const size_t found = image.channels.find(letter); found != std::string::npos) return found;
    if (letter == 'y') return brightness;
    if (letter != 'a') return 0;  // In a grey image, every colour is the grey.
    throw BadInput(image.name, ": has no alpha channel");
  }
  throw BadInput(image.name, ": has no channel ", in_quotes(name),
                 "; give r, g, b, a, grey, or a number from 1 to ", image.channels.size());
}

}  // namespace

std::unique_ptr<ValueReader> pick_columns(std::unique_ptr<ValueReader> array,
                                          const std::string &file,
                                          const std::vector<std::string> &columns) {
  const std::vector<uint64_t> lengths = array->shape().lengths;
  if (lengths.size() != 2 || lengths[1] > FileShape::longest_record) {
    throw BadInput(file, ": --column needs a table, or an array of two dimensions with at most ",
                   FileShape::longest_record, " columns");
  }
  std::vector<size_t> picks;
  for (const std::string &column : columns) {
    const auto number = numbered(column, lengths[1]);
    if (!number)
      throw BadInput(file, ": has no column ", in_quotes(column), "; give a number from 1 to ",
                     lengths[1]);
    picks.push_back(*number);
  }
  return std::make_unique<FieldReader>(in_row_order(std::move(array), file), lengths[1], picks,
                                       FileShape{{lengths[0]}});
}

std::unique_ptr<ValueReader> pick_channels(std::unique_ptr<ValueReader> image,
                                           std::vector<std::string> channels) {
  const Image &about = *image->image();
  if (channels.empty() && about.channels[0] != 'y') {
    throw BadInput(about.name, ": is a colour image; pick r, g, b or grey with --channel");
  }
  if (channels.empty()) channels = {"grey"};
  std::vector<size_t> picks(channels.size());
  for (size_t i = 0; i < picks.size(); ++i) picks[i] = find_channel(about, channels[i]);
  return std::make_unique<FieldReader>(std::move(image), about.channels.size(), picks,
                                       FileShape{{about.height, about.width}});
}

std::unique_ptr<ValueReader> in_row_order(std::unique_ptr<ValueReader> array,
                                          const std::string &file) {
  if (!array->shape().fortran_order) return array;
  return std::make_unique<RowOrderReader>(*array, file);
}

}  // namespace cudalabs
