// `bench` on the simulator: counts what the variants ask of the hardware, since it has no clock.
#include <utility>

#include "common/harness/trial.h"

namespace cudalabs {
namespace {

using sim::LineCounts;
using sim::Metrics;

struct Counted {
  std::string test_case, variant;
  std::vector<LineCounts> lines;
  Metrics total;
  size_t work = 0;
};

// The counts that a line can be blamed for.
constexpr sim::CountField costs[] = {{"sectors", &Metrics::sectors},
                                     {"bank conflicts", &Metrics::bank_conflicts},
                                     {"colliding atomics", &Metrics::colliding_atomics},
                                     {"idle lanes", &Metrics::idle_lanes},
                                     {"barriers", &Metrics::barriers}};

// Counts one call, and checks its result.
Fault count_call(const Variant &variant, const Problem &problem, Counted &counted) {
  Trial trial(variant, problem);
  counted.lines = trial.call_and_count();
  for (const LineCounts &line : counted.lines) counted.total += line.counts;
  return trial.find_fault();
}

double ratio(uint64_t part, uint64_t whole) { return whole == 0 ? 0 : 1.0 * part / whole; }

void print_table(const std::vector<Counted> &rows) {
  const char *heading = "%-16s %12s %9s %9s %10s %9s %8s %9s %5s %8s\n";
  std::printf(heading, "", "warp", "", "sectors a", "shared", "bank", "global", "colliding", "idle",
              "");
  std::printf(heading, "variant", "instructions", "sectors", "request", "wavefronts", "conflicts",
              "atomics", "atomics", "lanes", "barriers");
  std::string last_case;
  for (const auto &[test_case, variant, lines, of, work] : rows) {
    if (std::exchange(last_case, test_case) != test_case) std::printf("[%s]\n", test_case.c_str());
    std::printf("%-16s %12lu %9lu %9.1f %10lu %9lu %8lu %9lu %4.0f%% %8lu\n", variant.c_str(),
                of.instructions, of.sectors, ratio(of.sectors, of.global_requests), of.wavefronts,
                of.bank_conflicts, of.global_atomics, of.colliding_atomics,
                100 * ratio(of.idle_lanes, 32 * of.instructions), of.barriers);
  }
}

void print_costliest_lines(const Counted &row) {
  std::cout << '\n'
            << row.variant << " on " << row.test_case << ", the line with the most of each:\n";
  for (const auto &[name, member] : costs) {
    if (row.total.*member == 0) continue;
    const auto count_of = [cost = member](const LineCounts &line) { return line.counts.*cost; };
    const LineCounts &worst = *std::ranges::max_element(row.lines, {}, count_of);
    std::printf(
        "  %-17s %3.0f%%  %s:%u  %s\n", name, 100 * ratio(count_of(worst), row.total.*member),
        worst.file.substr(worst.file.rfind('/') + 1).c_str(), worst.line, worst.source.c_str());
  }
}

JsonObject with_counts(JsonObject object, const Metrics &counts) {
  for (const auto &[name, member] : sim::count_fields) object.add(name, counts.*member);
  return object;
}

JsonObject as_json(const Counted &row) {
  std::vector<JsonObject> lines;
  lines.reserve(row.lines.size());
  for (const auto &[file, line, source, counts] : row.lines)
    lines.push_back(with_counts(JsonObject().add("file", file).add("line", line), counts));
  const JsonObject names = JsonObject().add("case", row.test_case).add("variant", row.variant);
  return with_counts(names, row.total).add("work", row.work).add("lines", lines);
}

}  // namespace

Exit count(const Lab &lab, const Options &options) {
  const std::vector<std::string> by_default = {counted_case};
  const auto cases =
      lab.select_cases(options.has("case") ? options.all("case") : by_default, Size::timed);
  const Variants variants = select_variants(lab, options).variants;
  Exit exit = Exit::ok;
  std::vector<Counted> rows;
  for (const Case &test_case : cases) {
    const Problem problem = test_case.make_from(options.seed);
    for (const Variant &chosen : variants) {
      const Variant *variant = problem.variant_for(chosen);
      if (variant == nullptr || is_skipped_by_simulator(chosen)) continue;
      Counted row{.test_case = test_case.name, .variant = chosen.name, .work = problem.work};
      const Fault fault =
          simulate(options.seed, [&] { return count_call(*variant, problem, row); });
      if (fault)
        std::cerr << "note: FAILED " << row.variant << " on " << row.test_case << ": " << *fault
                  << '\n';
      if (options.has("report")) {
        sim::add_to_page(cases.size() == 1 ? row.variant : row.variant + " on " + row.test_case,
                         fault ? std::vector{*fault} : std::vector<std::string>());
      }
      if (fault) exit = Exit::failed;
      if (!fault) rows.push_back(std::move(row));
    }
  }
  if (options.has("report")) sim::close_page(lab.name + " on " + simulated_card());
  if (options.has("json")) {
    std::vector<JsonObject> objects(rows.size());
    std::ranges::transform(rows, objects.begin(), as_json);
    std::cout << json_report(lab.name, Backend::cuda)
                     .add("toolkit", toolkit_version())
                     .add("rows", objects)
                     .text()
              << '\n';
  } else {
    std::cout << "Counts for one call, from " << simulated_card() << ". They are not times.\n\n";
    print_table(rows);
    std::ranges::for_each(rows, print_costliest_lines);
  }
  return exit;
}

}  // namespace cudalabs
