#include "common/io/open_values.h"

#include <utility>

#include "common/errors.h"
#include "common/io/npy.h"
#include "common/io/pnm.h"
#include "common/io/table_reader.h"

namespace cudalabs {
namespace {

// Formats that people are likely to try, and what to tell them.
constexpr std::pair<std::string_view, const char *> refusals[] = {
    {"\x1f\x8b", "is compressed with gzip; unpack it, or pipe zcat into -"},
    {"PK\x03\x04", "is a zip archive, such as .xlsx or .npz; save the data as CSV or .npy"},
    {"\xd0\xcf\x11\xe0", "is an Office document; save the data as CSV"},
    {"\x89PNG", "is a PNG image; convert it to PGM"},
    {"\xff\xd8\xff", "is a JPEG image; convert it to PGM"},
    {"P3\n", "is a colour image; convert it to PGM"},
    {"P6\n", "is a colour image; convert it to PGM"},
    {"P1\n", "is a PBM bitmap; convert it to PGM"},
    {"P4\n", "is a PBM bitmap; convert it to PGM"},
};

}  // namespace

std::unique_ptr<ValueReader> open_values(const std::string &path, const ReadOptions &options) {
  InputFile file(path);
  const std::string start(file.peek(8));
  for (const auto &[magic, advice] : refusals) {
    if (start.starts_with(magic)) throw BadInput(file.name(), ": ", advice);
  }
  if (!start.starts_with(npy_magic) && !starts_as_pgm(start)) {
    return std::make_unique<TableReader<int64_t>>(std::move(file), options.table);
  }
  if (!options.table.columns.empty()) {
    throw BadInput(file.name(), ": is not a text table, so --column does not apply");
  }
  if (starts_as_pgm(start)) return open_pgm(std::move(file));
  ArrayFormat format = read_npy_header(file);
  return std::make_unique<ArrayReader>(std::move(file), std::move(format));
}

}  // namespace cudalabs
