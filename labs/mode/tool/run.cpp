#include "mode/tool/run.h"

#include "common/io/chunk_runner.h"
#include "common/io/file_options.h"
#include "common/io/output.h"
#include "common/io/progress.h"
#include "common/io/tool.h"
#include "mode/tool/column.h"
#include "mode/tool/compare_modes.h"
#include "mode/tool/int64.h"
#include "mode/tool/lists.h"

namespace cudalabs::mode {
namespace {

Column read_column(const Options &options, bool takes_int64) {
  const ReadOptions read = read_options(options);
  if (read.table.columns.size() > 1 || read.channels.size() > 1)
    throw BadInput("run takes one column or channel");
  const Progress progress;
  return {InputFile(options.arguments[0]), read, takes_int64};
}

template <class Value>
ModeI64 find_mode(const Variant &chosen, const std::vector<Value> &values, bool verify) {
  using Result = ModeOf<Value>;
  const Operands operands{{std::as_bytes(std::span(values))}, {values.size()}, sizeof(Result)};
  const Variants wide = int64_variants();
  ChunkRunner runner(is_int64<Value> ? find_named(wide, chosen.name, "variant") : chosen, operands);
  runner.run(operands);
  const Result mode = runner.output<Result>(0, 1)[0];
  if (verify) {
    const auto reference = std::get<is_int64<Value>>(std::pair(&ref_mode, &ref_mode_i64));
    require_no_fault(compare_modes(mode, reference(values.data(), values.size())));
  }
  return {mode.value, mode.count};
}

// A spreadsheet would take some words for a formula, and cut others in two.
std::string as_cell(std::string word) {
  if (word.find_first_of("=+-@") == 0) word.insert(0, "'");
  if (word.find_first_of(",;\"") == std::string::npos) return word;
  return '"' + join(split(word, '"'), "\"\"") + '"';
}

enum class Style { plain, spreadsheet, json };

std::string spelled(const Column &column, int64_t code, Style style) {
  std::string text = column.text_of(code);
  if (!column.holds_words()) {  // JSON has no word for infinity.
    return style == Style::json && text.ends_with("inf") ? text.substr(0, text.size() - 3) + "1e999"
                                                         : text;
  }
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(decode_utf8(rest).length)) {
    if (!decode_utf8(rest).valid) print_warning("a word is not UTF-8; --encoding names what it is");
  }
  if (style == Style::json) return JsonObject::text_of(text);
  return style == Style::spreadsheet ? as_cell(printable(text)) : printable(text);
}

Exit run_on_files(const Variants &variants, const Options &options) {
  if (options.arguments.size() != 1) throw BadInput("run takes one FILE, or - for standard input");
  const auto lists = std::ranges::count(
      std::array{options.has("all"), options.has("top"), options.has("counts")}, true);
  if (lists > 1) throw BadInput("give only one of --all, --top and --counts");
  options.integer("top", 1, INT64_MAX);  // A mistake is named before any output.
  const Variant &variant = variant_for_files(variants, options);
  Output output(options.text("output"), options.arguments);
  // A rung takes only int32, so for one of those, longer integers get codes as other numbers do.
  const bool takes_int64 = named_or_null(int64_variants(), variant.name) != nullptr;
  const Column column = read_column(options, takes_int64);
  const auto list = [&](const VisitCount &visit) {
    column.with_codes(
        [&](auto &codes) { for_each_listed(codes, variant.backend, options, visit); });
  };

  const bool json = options.has("json");
  const bool is_sheet = output.extension() == ".csv" || output.extension() == ".tsv";
  const Style style = json ? Style::json : is_sheet ? Style::spreadsheet : Style::plain;
  if (json) output << json_report("mode", variant.backend).opening();
  if (lists == 0) {
    ModeI64 mode{};
    column.with_codes(
        [&](auto &codes) { mode = find_mode(variant, codes, options.has("verify")); });
    const std::string value = spelled(column, mode.value, style);
    output << (json ? concat(R"(, "value": )", value, R"(, "count": )", mode.count, "}\n")
                    : concat("Modal value ", value, " occurs ", mode.count, " times\n"));
  } else if (json) {
    const char *opening = R"(, "counts": [[)";
    list([&](ModeI64 entry) {
      output << std::exchange(opening, "], [") << spelled(column, entry.value, style) << ", "
             << entry.count;
    });
    output << "]]}\n";
  } else {
    list([&](ModeI64 entry) {
      output << spelled(column, entry.value, style) << '\t' << entry.count << '\n';
    });
  }
  output.finish();
  return Exit::ok;
}

}  // namespace

Tool tool() {
  const std::vector<Command> run = {Command::run};
  const std::vector<Option> options = {
      {"all", "", run, "list every value that ties for the mode"},
      {"top", "K", run, "list the K most frequent values"},
      {"counts", "", run, "list every value"},
      {"text", "", run, "take the column as words, even where they look like numbers"},
      {"no-na", "", run, "take NA, null and the other usual marks as words too"},
  };
  return {run_on_files, "FILE", "marks.csv --column score --top 3",
          tool_options(options, file_options())};
}

}  // namespace cudalabs::mode
