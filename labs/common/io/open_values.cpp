#include "common/io/open_values.h"

#include <utility>

#include "common/errors.h"
#include "common/io/fields.h"
#include "common/io/image.h"
#include "common/io/npy.h"
#include "common/io/table_reader.h"

namespace cudalabs {
namespace {

// Formats that people are likely to try, and what to tell them.
constexpr std::pair<std::string_view, const char *> refusals[] = {
    {"\x1f\x8b", "is compressed with gzip; unpack it, or pipe zcat into -"},
    {"PK\x03\x04", "is a zip archive, such as .xlsx or .npz; save the data as CSV or .npy"},
    {"\xd0\xcf\x11\xe0", "is an Office document; save the data as CSV"},
    {"GIF8", "is a GIF image; convert it to PNG"},
    {{"II*\0", 4}, "is a TIFF image; convert it to PNG"},
    {{"MM\0*", 4}, "is a TIFF image; convert it to PNG"},
    {"P1\n", "is a PBM bitmap; convert it to PGM"},
    {"P4\n", "is a PBM bitmap; convert it to PGM"},
};

std::unique_ptr<ValueReader> open_whole(InputFile file, const ReadOptions &options) {
  const std::string start(file.peek(8));
  if (start.starts_with(npy_magic)) {
    if (options.raw_type) throw BadInput(file.name(), ": is a .npy file, which needs no --dtype");
    ArrayFormat format = read_npy_header(file);
    return std::make_unique<ArrayReader>(std::move(file), std::move(format));
  }
  if (options.raw_type) return std::make_unique<ArrayReader>(std::move(file), *options.raw_type);
  if (starts_as_pnm(start)) return open_pnm(std::move(file));
  if (start.starts_with("\x89PNG")) return open_png(std::move(file));
  if (start.starts_with("\xff\xd8\xff")) return open_jpeg(std::move(file));
  for (const auto &[magic, advice] : refusals) {
    if (start.starts_with(magic)) throw BadInput(file.name(), ": ", advice);
  }
  if (options.reals) return std::make_unique<TableReader<double>>(std::move(file), options.table);
  return std::make_unique<TableReader<int64_t>>(std::move(file), options.table);
}

}  // namespace

std::unique_ptr<ValueReader> open_values(InputFile file, const ReadOptions &options) {
  const std::string name = file.name();
  const std::vector<std::string> &columns = options.table.columns;
  auto reader = open_whole(std::move(file), options);
  if (reader->image() != nullptr) {
    if (!columns.empty()) throw BadInput(name, ": is an image, so --column does not apply");
    return pick_channels(std::move(reader), options.channels);
  }
  if (!options.channels.empty())
    throw BadInput(name, ": is not an image, so --channel does not apply");
  if (columns.empty() || reader->is_text()) return reader;
  return pick_columns(std::move(reader), name, columns);
}

}  // namespace cudalabs
