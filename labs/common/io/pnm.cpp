#include "common/io/pnm.h"

#include <algorithm>
#include <cctype>

#include "common/errors.h"
#include "common/io/array_reader.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

struct Header {
  uint64_t width, height, max_value;

  std::string place(const std::string &file, uint64_t sample) const {
    return concat(file, ": row ", sample / width, ", column ", sample % width);
  }
};

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }

// Reads the next number and the one white space after it. Nothing at the end of the file.
std::optional<uint64_t> read_number(InputFile &file) {
  std::string word;
  bool in_comment = false;
  for (char c = 0; word.size() < 12 && file.read(&c, 1) == 1;) {
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    if (in_comment) continue;
    if (!is_space(c)) word += c;
    if (is_space(c) && !word.empty()) break;
  }
  if (word.empty()) return std::nullopt;
  if (word.size() >= 12 || !std::ranges::all_of(word, is_digit)) {
    throw BadInput(file.name(), ": found ", in_quotes(word), " where the image needs a number");
  }
  return std::stoull(word);
}

Header read_header(InputFile &file) {
  const auto field = [&](const char *name, uint64_t high) {
    const auto value = read_number(file);
    if (!value) throw BadInput(file.name(), ": is truncated before its ", name);
    if (*value == 0 || *value > high) {
      throw BadInput(file.name(), ": its ", name, " is ", *value, ", not from 1 to ", high);
    }
    return *value;
  };
  return {field("width", INT32_MAX), field("height", INT32_MAX),
          field("maximum value", UINT16_MAX)};
}

class PlainSamples : public ValueReader {
 public:
  PlainSamples(InputFile file, const Header &header) : file_(std::move(file)), header_(header) {}

  std::optional<Batch> next() override {
    const uint64_t total = header_.width * header_.height;
    batch_start_ += samples_.size();
    samples_.resize(std::min<uint64_t>(total - batch_start_, 1 << 16));
    for (uint64_t &sample : samples_) {
      const auto value = read_number(file_);
      if (!value) throw BadInput(place(&sample - samples_.data()), ": the image is truncated here");
      sample = *value;
    }
    if (!samples_.empty()) return Batch(std::span<const uint64_t>(samples_));
    if (read_number(file_)) throw BadInput(file_.name(), ": more data follows the image");
    return std::nullopt;
  }

  std::string place(size_t index) const override {
    return header_.place(file_.name(), batch_start_ + index);
  }
  Shape shape() const override { return {{header_.height, header_.width}}; }
  std::optional<size_t> levels() const override { return header_.max_value + 1; }

 private:
  InputFile file_;
  Header header_;
  uint64_t batch_start_ = 0;
  std::vector<uint64_t> samples_;
};

class BinarySamples : public ArrayReader {
 public:
  BinarySamples(InputFile file, const Header &header)
      : ArrayReader(std::move(file),
                    {{'u', header.max_value > UINT8_MAX ? 2U : 1U, std::endian::big},
                     {{header.width * header.height}}}),
        header_(header) {}

  std::string place(size_t index) const override {
    return header_.place(name(), coordinates(index)[0]);
  }
  Shape shape() const override { return {{header_.height, header_.width}}; }
  std::optional<size_t> levels() const override { return header_.max_value + 1; }

 private:
  Header header_;
};

}  // namespace

bool starts_as_pgm(std::string_view start) {
  return (start.starts_with("P2") || start.starts_with("P5")) && start.size() > 2 &&
         (is_space(start[2]) || start[2] == '#');
}

std::unique_ptr<ValueReader> open_pgm(InputFile file) {
  const bool is_plain = file.read(2) == "P2";
  const Header header = read_header(file);
  if (is_plain) return std::make_unique<PlainSamples>(std::move(file), header);
  return std::make_unique<BinarySamples>(std::move(file), header);
}

}  // namespace cudalabs
