#include "common/io/open_values.h"

#include <utility>

#include "common/io/array/npy.h"
#include "common/io/image/image.h"
#include "common/io/stream/compression.h"
#include "common/io/stream/encodings.h"
#include "common/io/table/fields.h"
#include "common/io/table/table_reader.h"

namespace cudalabs {
namespace {

// Formats that people are likely to try, and what to tell them.
constexpr std::pair<std::string_view, const char *> refusals[] = {
    {"PK\x03\x04", "is a zip archive, such as .xlsx or .npz; save the data as CSV or .npy"},
    {"\xd0\xcf\x11\xe0", "is an Office document; save the data as CSV"},
    {"PAR1\x15", "is a Parquet file; save the data as CSV or .npy"},
    {"\x89HDF", "is an HDF5 file; save the data as CSV or .npy"},
    {"%%MatrixMarket", "is a MatrixMarket file; save the dense matrix as CSV or .npy"},
    {"%MatrixMarket", "is a MatrixMarket file; save the dense matrix as CSV or .npy"},
    {"GIF8", "is a GIF image; convert it to PNG"},
    {{"II*\0", 4}, "is a TIFF image; convert it to PNG"},
    {{"MM\0*", 4}, "is a TIFF image; convert it to PNG"},
    {"P7\nWIDTH", "is a PAM image; convert it to PGM or PNG"},
};

// P1 or P4 could also be a column's name. In a PBM file, a comment or the width comes next.
bool starts_as_pbm(std::string_view start) {
  if (!start.starts_with("P1") && !start.starts_with("P4")) return false;
  const size_t next = start.find_first_not_of(" \t\r\n", 2);
  return next != start.npos && (start[next] == '#' || (next > 2 && is_digit(start[next])));
}

template <class Number>
class TableValues : public ValueReader {
 public:
  TableValues(LineBuffer buffer, TableLayout layout, const TableOptions &options)
      : table_(std::move(buffer), std::move(layout), options) {}

  std::optional<Batch> next() override {
    const std::span<const Number> values = table_.next();
    return values.empty() ? std::nullopt : std::optional<Batch>(values);
  }
  std::span<const size_t> gaps() const override { return table_.gaps(); }
  std::span<const LongInteger> long_integers() const override { return table_.long_integers(); }
  BlankLines blank_lines() const override { return table_.blank_lines(); }
  std::string place(size_t index) const override { return table_.place(index); }
  FileShape shape() const override { return table_.shape(); }
  bool is_text() const override { return true; }

 private:
  TableReader<Number> table_;
};

// Opens an array or an image. For a table, it returns null and leaves `file` unread.
std::unique_ptr<ValueReader> open_binary(InputFile &file, const ReadOptions &options) {
  const std::string start(file.peek(20));
  if (start.starts_with(npy_magic)) {
    if (options.raw_type) throw BadInput(file.name(), ": is a .npy file, which needs no --dtype");
    ArrayFormat format = read_npy_header(file);
    return std::make_unique<ArrayReader>(std::move(file), std::move(format));
  }
  if (options.raw_type) return std::make_unique<ArrayReader>(std::move(file), *options.raw_type);
  if (start.starts_with("\x89PNG")) return open_png(std::move(file));
  if (start.starts_with("\xff\xd8\xff")) return open_jpeg(std::move(file));
  const TableOptions &table = options.table;
  const bool is_called_a_table = table.has_header || !table.columns.empty();
  if (starts_as_pnm(start) && (!is_called_a_table || start[1] >= '5'))
    return open_pnm(std::move(file));
  if (starts_as_pbm(start) && !is_called_a_table)
    throw BadInput(file.name(), ": is a PBM bitmap; convert it to PGM");
  const std::string after_mark = start.substr(start.starts_with("\xef\xbb\xbf") ? 3 : 0);
  for (const auto &[magic, advice] : refusals) {
    if (after_mark.starts_with(magic) && table.skipped_lines == 0)
      throw BadInput(file.name(), ": ", advice);
  }
  return nullptr;
}

}  // namespace

std::variant<InputFile, std::unique_ptr<ValueReader>> open_any(InputFile file,
                                                               const ReadOptions &options) {
  const std::string name = file.name();
  if (options.unpacks_raw.value_or(!options.raw_type || name.ends_with(".gz"))) {
    file = unpacked(std::move(file));
  } else if (const Compression *compression =
                 options.unpacks_raw ? nullptr : compression_of(file)) {
    throw BadInput(name, ": begins like ", compression->name, "; ", compression->remedy,
                   " for the values inside, or give --bytes to read it as it is");
  }
  const TableOptions &table = options.table;
  std::unique_ptr<ValueReader> reader = open_binary(file, options);
  const bool is_image = reader && reader->image() != nullptr;
  if (!is_image && !options.channels.empty())
    throw BadInput(name, ": is not an image, so --channel does not apply");
  if (!reader)
    return options.encoding ? decoded(std::move(file), *options.encoding) : std::move(file);

  // If there is a second file, these options may be meant for that one.
  const bool is_alone = !table.is_matrix && !table.is_paired;
  if (is_alone && (table.skipped_lines > 0 || table.missing.has_own() || table.is_text == true))
    throw BadInput(name, ": is not a table, so --skip, --na and --text do not apply");
  if (is_image && !table.columns.empty())
    throw BadInput(name, ": is an image, so --column does not apply");
  if (is_image) return pick_channels(std::move(reader), options.channels);
  if (table.columns.empty()) return reader;
  return pick_columns(std::move(reader), name, table.columns);
}

std::unique_ptr<ValueReader> open_values(InputFile file, const ReadOptions &options) {
  auto opened = open_any(std::move(file), options);
  if (auto *reader = std::get_if<std::unique_ptr<ValueReader>>(&opened)) return std::move(*reader);
  LineBuffer buffer(std::get<InputFile>(std::move(opened)));
  TableLayout layout = read_layout(buffer, options.table);
  if (options.reals)
    return std::make_unique<TableValues<double>>(std::move(buffer), std::move(layout),
                                                 options.table);
  return std::make_unique<TableValues<int64_t>>(std::move(buffer), std::move(layout),
                                                options.table);
}

}  // namespace cudalabs
