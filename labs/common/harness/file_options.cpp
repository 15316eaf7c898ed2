#include "common/harness/file_options.h"

#include "common/errors.h"
#include "common/io/text.h"

namespace cudalabs {
namespace {

char delimiter_named(const std::string &name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "space") return ' ';
  if (name.size() == 1 && name.find_first_of(",;|:\t ") == 0) return name[0];
  throw BadInput("--delimiter must be one of , ; | : tab space, not ", in_quotes(name));
}

}  // namespace

Option column_option() {
  return {"column", "NAME|N", {Command::run}, "read this column of a table; N counts from 1"};
}

Option delimiter_option() {
  return {"delimiter", "CHAR", {Command::run}, "what parts a table's cells (default: detected)"};
}

ReadOptions read_options(const Options &options) {
  ReadOptions result;
  result.table.columns = options.all("column");
  if (const auto name = options.text("delimiter")) result.table.delimiter = delimiter_named(*name);
  return result;
}

}  // namespace cudalabs
