#include "mode/tool/run.h"

#include <map>

#include "common/gpu/cuda_only.h"
#include "common/io/chunk_runner.h"
#include "common/io/file_options.h"
#include "common/io/integers.h"
#include "common/io/output.h"
#include "common/io/progress.h"
#include "common/io/tool.h"
#include "mode/library/cpu_mode.h"
#include "mode/tool/compare_modes.h"
#include "mode/tool/sorted_runs.h"

namespace cudalabs::mode {
namespace {

Values read_values(const Options &options) {
  const ReadOptions read = read_options(options);
  if (read.table.columns.size() > 1 || read.channels.size() > 1)
    throw BadInput("run takes one column or channel");
  const Progress progress;
  InputFile file(options.arguments[0]);
  const std::string name = file.name();
  Values values = read_integers<int32_t>(*open_values(std::move(file), read),
                                         {INT32_MIN, INT32_MAX, "for int32"});
  if (values.empty()) throw BadInput(name, ": is empty, so there is no mode");
  return values;
}

Mode find_mode(const Variant &variant, const Values &values, bool verify) {
  const Operands operands{{std::as_bytes(std::span(values))}, {values.size()}, sizeof(Mode)};
  ChunkRunner runner(variant, operands);
  runner.run(operands);
  const Mode mode = runner.output<Mode>(0, 1)[0];
  if (verify) require_no_fault(compare_modes(mode, ref_mode(values.data(), values.size())));
  return mode;
}

// A list needs every count, and for that nothing beats sorting.
std::vector<Mode> gpu_value_counts(const Values &values) {
  if (values.size() > INT32_MAX) throw BadInput("a list on the GPU takes fewer than 2^31 values");
  const size_t bytes = values.size() * sizeof(int32_t);
  const Staging gpu({bytes, CUDA_ONLY(runs_workspace_bytes)(values.size())});
  gpu.upload(gpu.part(0), values.data(), bytes);
  DeviceRuns runs{};
  check_cuda(
      CUDA_ONLY(sorted_runs)(gpu.part<int32_t>(0), values.size(), runs, gpu.part(1), gpu.stream()),
      "counting");

  Values distinct(runs.size);
  std::vector<uint32_t> counts(runs.size);
  gpu.download(distinct.data(), runs.values, distinct.size() * sizeof(int32_t));
  gpu.download(counts.data(), runs.counts, counts.size() * sizeof(uint32_t));
  std::vector<Mode> list(runs.size);
  for (size_t i = 0; i < list.size(); ++i) list[i] = {distinct[i], counts[i]};
  return list;
}

void verify_list(const Values &values, const std::vector<Mode> &list) {
  std::map<int32_t, uint64_t> counts;
  for (const int32_t value : values) ++counts[value];
  const auto agree = [](Mode listed, const auto &counted) {
    return listed == Mode{counted.first, counted.second};
  };
  if (!std::ranges::equal(list, counts, agree)) require_no_fault("the counts are not the same");
}

std::vector<Mode> make_list(const Values &values, Backend backend, const Options &options) {
  std::vector<Mode> list = backend == Backend::cuda
                               ? gpu_value_counts(values)
                               : cpu_value_counts(values.data(), values.size());
  if (options.has("verify")) verify_list(values, list);
  if (options.has("all")) {
    const uint64_t most = std::ranges::max(list, {}, &Mode::count).count;
    std::erase_if(list, [most](Mode entry) { return entry.count < most; });
  } else if (const auto top = options.integer("top", 1, INT64_MAX)) {
    const auto end = list.begin() + std::min(*top, std::ssize(list));
    std::ranges::partial_sort(list, end, {},
                              [](Mode entry) { return std::pair(~entry.count, entry.value); });
    list.erase(end, list.end());
  }
  return list;
}

Exit run_on_files(const Variants &variants, const Options &options) {
  if (options.arguments.size() != 1) throw BadInput("run takes one FILE, or - for standard input");
  const auto lists = std::ranges::count(
      std::array{options.has("all"), options.has("top"), options.has("counts")}, true);
  if (lists > 1) throw BadInput("give only one of --all, --top and --counts");
  const Variant &variant = variant_for_files(variants, options);
  Output output(options.text("output"), options.arguments);
  const Values values = read_values(options);

  const std::vector<Mode> list =
      lists > 0 ? make_list(values, variant.backend, options)
                : std::vector{find_mode(variant, values, options.has("verify"))};
  if (options.has("json")) {
    JsonObject report = json_report("mode", variant.backend);
    if (lists == 0) report.add("value", list[0].value).add("count", list[0].count);
    std::vector<std::array<int64_t, 2>> pairs(lists == 0 ? 0 : list.size());
    for (size_t i = 0; i < pairs.size(); ++i)
      pairs[i] = {list[i].value, static_cast<int64_t>(list[i].count)};
    output << (lists == 0 ? report : report.add("counts", pairs)).text() << '\n';
  } else if (lists == 0) {
    output << "Modal value " << list[0].value << " occurs " << list[0].count << " times\n";
  } else {
    for (const Mode &entry : list) output << entry.value << '\t' << entry.count << '\n';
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
  };
  return {run_on_files, "FILE", "marks.csv --column score --top 3",
          tool_options(options, file_options())};
}

}  // namespace cudalabs::mode
