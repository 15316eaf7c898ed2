#include "histogram/tool/run.h"

#include <cstring>
#include <iostream>

#include "common/io/file_options.h"
#include "common/io/progress.h"
#include "common/io/rereadable.h"
#include "common/io/tool.h"
#include "histogram/tool/binning_options.h"
#include "histogram/tool/counter.h"
#include "histogram/tool/plots.h"
#include "histogram/tool/tables.h"

namespace cudalabs::histogram {
namespace {

// An automatic range takes a pass of its own over the files.
std::pair<SampleSource, Binning> open_source(const Options &options) {
  const std::vector<std::string> &paths = options.arguments;
  std::vector<InputFile> files;
  std::vector<InputFile> again;
  for (const std::string &path : paths) {
    if (has_automatic_range(options)) {
      const Rereadable input(path);
      files.push_back(input.open());
      again.push_back(input.open());
    } else {
      files.emplace_back(path);
    }
  }
  SampleSource source(std::move(files), options);
  const Binning binning = choose_binning(options, source);
  if (!again.empty()) source = SampleSource(std::move(again), options);
  if (!options.has("range")) source.require_ids_for(binning);
  return {std::move(source), binning};
}

void describe_axes(Result &result, const SampleSource &source, const Binning &binning,
                   std::optional<SampleType> real_type) {
  const bool paired = source.is_paired();
  result.is_2d = paired || binning.rows.bins > 1;
  result.rows = {binning.rows.bins, {}, source.label(0) + (paired ? "" : ": row")};
  result.columns = {binning.columns.bins,
                    {},
                    paired ? source.label(1) : source.label(0) + (result.is_2d ? ": column" : "")};
  if (!real_type) return;
  result.rows.ranged.emplace(binning.rows, false);
  result.columns.ranged.emplace(binning.columns, !paired && real_type == SampleType::f32);
}

Result count_files(const Variants &variants, const Variant &variant, const Options &options) {
  const Progress progress;
  auto [source, binning] = open_source(options);
  Result result{.exact = options.has("exact"), .shows_edges = options.has("show-edges")};
  if (!Counter::takes_any_bins(variant) &&
      (result.exact || options.has("range") || source.is_paired() || binning.rows.bins > 1 ||
       binning.bins() > lab_bins)) {
    throw BadInput("the variant ", variant.name, " only counts IDs into up to ", lab_bins,
                   " bins that stop at 255");
  }

  std::vector<Counter> counters;
  counters.emplace_back(variant, binning);
  if (options.has("verify")) counters.emplace_back(find_named(variants, "ref", "variant"), binning);
  Samples chunk = source.next();
  describe_axes(result, source, binning,
                options.has("range") ? std::optional(chunk.type) : std::nullopt);
  for (; chunk.size() > 0; chunk = source.next()) {
    for (Counter &counter : counters) counter.add(chunk);
  }

  const auto finish = [&](Counter &counter, Rejected &rejected) {
    std::vector<uint64_t> counts = counter.finish(rejected);
    for (size_t bin = 0; bin < counts.size() && !result.exact; ++bin)
      counts[bin] = std::min<uint64_t>(counts[bin], UINT8_MAX);
    return counts;
  };
  result.counts = finish(counters[0], result.rejected);
  if (Rejected gold{}; options.has("verify")) {
    require_no_fault(first_difference<uint64_t>("bin", result.counts, finish(counters[1], gold)));
    if (std::memcmp(&gold, &result.rejected, sizeof gold) != 0)
      require_no_fault("other samples were rejected");
  }
  return result;
}

void print_notes(const Result &result) {
  const char *sample = result.is_2d ? "pair" : "value";
  if (result.rejected.out_of_range > 0)
    print_note(count_of(result.rejected.out_of_range, sample) + " outside the range, not binned");
  if (result.rejected.not_a_number > 0)
    print_note(count_of(result.rejected.not_a_number, sample) + " with NaN, not binned");
  if (const size_t full = std::ranges::count(result.counts, UINT8_MAX); !result.exact && full > 0) {
    print_note(count_of(full, "bin") + " saturated at 255; --exact counts further");
  }
}

Exit run_on_files(const Variants &variants, const Options &options) {
  const std::vector<std::string> &paths = options.arguments;
  if (paths.empty() || paths.size() > 2)
    throw BadInput("run takes one FILE, or two for a joint histogram; see --help");
  if (std::ranges::count(paths, "-") > 1) throw BadInput("only one file can be standard input");
  const Variant &variant = variant_for_files(variants, options);
  Output output(options.text("output"), paths);
  const std::string format = output.extension();
  const bool plots = options.has("plot");
  const bool log = options.has("log");
  if (options.has("json") && (plots || format == ".csv" || format == ".npy" || format == ".svg")) {
    throw BadInput("--json goes with neither --plot nor an --output of another format");
  }
  if (options.has("show-edges") && !options.has("range"))
    throw BadInput("--show-edges needs --range");
  if (log && !plots && format != ".svg")
    throw BadInput("--log needs --plot, or an --output that ends in .svg");
  if (format == ".png" || format == ".jpg" || format == ".pdf" || format == ".xlsx") {
    throw BadInput("--output cannot write ", format,
                   "; it writes .csv, .json, .npy, .svg and plain text");
  }

  const Result result = count_files(variants, variant, options);
  if (format == ".json" || options.has("json")) {
    write_json(output, result, json_report("histogram", variant.backend));
  } else if (format == ".csv") {
    write_csv(output, result);
  } else if (format == ".npy") {
    write_npy(output, result);
  } else if (format == ".svg") {
    output << svg_plot(result, log);
  } else if (!plots || options.has("output")) {
    write_lines(output, result);
  }
  output.finish();
  if (plots) std::cout << terminal_plot(result, log) << std::flush;
  print_notes(result);
  return Exit::ok;
}

}  // namespace

Tool tool() {
  const std::vector<Command> run = {Command::run};
  const std::vector<Option> options = {
      {"bins", "N|ROWSxCOLS", run, "the number of bins (default: 1024, or an image's depth)"},
      {"range", "LO:HI|auto", run, "place real numbers in even bins; in 2D, two with a comma"},
      {"exact", "", run, "count past 255"},
      {"show-edges", "", run, "with --range, print each bin's edges after its count"},
      {"plot", "", run, "draw the histogram in the terminal"},
      {"log", "", run, "draw with a logarithmic scale"},
  };
  return {run_on_files, "FILE [FILE2]",
          "runs.csv --column time --range auto --bins 50 --exact --plot",
          tool_options(options, file_options())};
}

}  // namespace cudalabs::histogram
