#include "common/io/file_options.h"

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

Option delimiter_option() {
  return {"delimiter", "CHAR", {Command::run}, "what parts a table's cells (default: detected)"};
}

std::vector<Option> file_options() {
  return {
      {"column", "NAME|N", {Command::run}, "read this column of a table; N counts from 1"},
      {"channel", "r|g|b|a|grey", {Command::run}, "read this channel of an image"},
      delimiter_option(),
      {"no-comments", "", {Command::run}, "read a # in a table as ordinary text"},
      {"dtype", "TYPE", {Command::run}, "the file is bare values, such as uint16 or >f4"},
  };
}

ReadOptions read_options(const Options &options) {
  ReadOptions result;
  result.table.has_comments = !options.has("no-comments");
  result.table.columns = options.all("column");
  if (const auto name = options.text("delimiter")) result.table.delimiter = delimiter_named(*name);
  for (const std::string &list : options.all("channel")) {
    for (std::string &channel : split(list, ',')) result.channels.push_back(std::move(channel));
  }
  if (const auto name = options.text("dtype")) {
    result.raw_type = ElementType::from_code(*name);
    if (!result.raw_type)
      throw BadInput("--dtype must be a NumPy type such as uint8, int32, float64 or >u2, not ",
                     in_quotes(*name));
  }
  return result;
}

}  // namespace cudalabs
