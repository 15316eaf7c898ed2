#include "mode/tool/run.h"

#include "common/io/file_options.h"
#include "common/io/formats.h"
#include "common/io/stream/chunk_runner.h"
#include "common/io/stream/progress.h"
#include "common/io/tool.h"
#include "mode/library/cpu/sorted_counts.h"
#include "mode/tool/column.h"
#include "mode/tool/int64.h"

namespace cudalabs::mode {
namespace {

CodedColumn read_column(const Options &options, bool takes_int64) {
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

using VisitCount = std::function<void(ModeI64)>;

// Every distinct value and its count, in ascending order, for --all, --top and --counts. On the CPU
// they are visited where the library leaves them, since a list could take three times the input's
// memory.
template <class Value>
class AllCounts {
 public:
  AllCounts(const std::vector<Value> &values, Backend backend)
      : source_(values.data(), values.size()) {
    if (backend != Backend::cuda) {
      on_cpu_.emplace(source_);
      return;
    }
    const auto make_room = [&](size_t distinct) {
      values_.resize(distinct);
      counts_.resize(distinct);
      return ValueCounts{values_.data(), counts_.data()};
    };
    require_done(
        host_unique_counts(numbers_at(values.data()), {1, {values.size()}}, make_room, Where::gpu));
  }

  void for_each(const VisitCount &visit) const {
    for (size_t part = 0; on_cpu_ && part < on_cpu_->parts(); ++part)
      on_cpu_->for_each_count(part, [&](Value value, uint64_t count) { visit({value, count}); });
    for (size_t i = 0; i < values_.size(); ++i) visit({values_[i], counts_[i]});
  }

 private:
  Source<Value> source_;
  std::optional<SortedCounts<Value>> on_cpu_;
  std::vector<Value> values_;
  std::vector<uint64_t> counts_;
};

template <class Value>
void verify_counts(const AllCounts<Value> &all, std::vector<Value> values) {
  std::ranges::sort(values);
  auto next = values.begin();
  bool agree = true;
  all.for_each([&](ModeI64 listed) {
    const auto end = std::upper_bound(next, values.end(), listed.value);
    agree &= next != end && listed == ModeI64{*next, static_cast<uint64_t>(end - next)};
    next = end;
  });
  if (!agree || next != values.end()) require_no_fault("the counts are not the same");
}

// Keeps the best entries so far in a heap, whose first entry is the next to be dropped.
template <class Value>
std::vector<ModeI64> most_frequent(const AllCounts<Value> &all, size_t how_many) {
  const auto rank = [](ModeI64 entry) { return std::pair(~entry.count, entry.value); };
  std::vector<ModeI64> kept;
  all.for_each([&](ModeI64 entry) {
    if (kept.size() == how_many) {
      if (rank(entry) > rank(kept[0])) return;
      std::ranges::pop_heap(kept, {}, rank);
      kept.pop_back();
    }
    kept.push_back(entry);
    std::ranges::push_heap(kept, {}, rank);
  });
  std::ranges::sort(kept, {}, rank);
  return kept;
}

// Calls `visit` with each entry of the list that the options ask for.
template <class Value>
void for_each_listed(const std::vector<Value> &values, Backend backend, const Options &options,
                     const VisitCount &visit) {
  const AllCounts all(values, backend);
  if (options.has("verify")) verify_counts(all, values);
  if (const auto top = options.integer("top", 1, INT64_MAX)) {
    for (const ModeI64 entry : most_frequent(all, *top)) visit(entry);
    return;
  }
  const uint64_t least = options.has("all") ? most_frequent(all, 1)[0].count : 1;
  all.for_each([&](ModeI64 entry) {
    if (entry.count >= least) visit(entry);
  });
}

std::string text_of(const CodedColumn &column, int64_t code) {
  std::string text = column.text_of(code);
  if (!is_utf8(text))
    print_warning("a word is not UTF-8; give the file's encoding with --encoding");
  return text;
}

std::string json_of(const CodedColumn &column, int64_t code) {
  const std::string text = text_of(column, code);
  if (column.holds_words()) return JsonObject::text_of(text);
  // JSON has no word for infinity.
  return text.ends_with("inf") ? text.substr(0, text.size() - 3) + "1e999" : text;
}

Exit run_on_files(const Variants &variants, const Options &options) {
  if (options.arguments.size() != 1) throw BadInput("run takes one FILE, or - for standard input");
  const auto lists = std::ranges::count(
      std::array{options.has("all"), options.has("top"), options.has("counts")}, true);
  if (lists > 1) throw BadInput("give only one of --all, --top and --counts");
  options.integer("top", 1, INT64_MAX);  // A mistake is named before any output.
  const Variant &variant = variant_for_files(variants, options);
  const Format format = choose_format(options);
  Output output(options.text("output"), options.arguments);
  // A rung takes only int32. For a rung, wider integers get codes, as fractions do.
  const bool takes_int64 = named_or_null(int64_variants(), variant.name) != nullptr;
  const CodedColumn column = read_column(options, takes_int64);
  const auto for_each_entry = [&](const VisitCount &visit) {
    column.with_codes([&](auto &codes) {
      if (lists > 0) return for_each_listed(codes, variant.backend, options, visit);
      visit(find_mode(variant, codes, options.has("verify")));
    });
  };

  if (format == Format::json) output << json_report("mode", variant.backend).opening();
  if (format == Format::json && lists > 0) {
    JsonList list(output, "counts");
    for_each_entry([&](ModeI64 entry) {
      list.next() << '[' << json_of(column, entry.value) << ", " << entry.count << ']';
    });
    list.close() << "}\n";
  } else if (format == Format::json) {
    for_each_entry([&](ModeI64 mode) {
      output << R"(, "value": )" << json_of(column, mode.value) << R"(, "count": )" << mode.count
             << "}\n";
    });
  } else if (format == Format::plain && lists == 0) {
    for_each_entry([&](ModeI64 mode) {
      output << "Modal value " << printable(text_of(column, mode.value)) << " occurs " << mode.count
             << " times\n";
    });
  } else {
    TableWriter table(output, format, {"value", "count"});
    for_each_entry([&](ModeI64 entry) {
      const std::string value = text_of(column, entry.value);
      (column.holds_words() ? table.text(value) : table.number(value))
          .number(entry.count)
          .end_row();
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
      {"numbers", "", run, "take the column as numbers, even where they have leading zeros"},
      {"no-na", "", run, "take NA, null and other marks of a missing value as words"},
  };
  return {run_on_files, "FILE", "marks.csv --column score --top 3",
          tool_options(options, file_options())};
}

}  // namespace cudalabs::mode
