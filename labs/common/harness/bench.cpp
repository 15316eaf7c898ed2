// The `bench` command: times the variants beside the floor.
#include <omp.h>

#include "common/harness/trial.h"

namespace cudalabs {

// Checks the variant, times it and checks it again. Throws WrongResult when a check fails.
static CallTime measure(const Variant &chosen, const Problem &problem, auto batches) {
  const TrialPlan plan{.cold_bytes = 6 * machine_for(chosen.backend)->cache_bytes()};
  Trial trial(*problem.variant_for(chosen), problem, plan);
  trial.call();
  if (const Fault fault = trial.find_wrong_output()) throw WrongResult(*fault);
  const auto time_batch = [&](size_t calls) {
    return trial.machine->microseconds_of([&] { trial.call(calls); });
  };
  const CallTime time = time_calls(time_batch, 3e3, batches);
  if (const Fault fault = trial.find_fault()) throw WrongResult(*fault);
  return time;
}

Exit bench(const Lab &lab, const Options &options) {
  const auto batches = options.integer("iterations", 1, 1'000'000);
  const std::vector<Case> cases = lab.select_cases(options.all("case"), Size::huge);
  const auto [variants, backend, lacks_gpu] = select_variants(lab, options);
  const bool has_gpu = backend == Backend::cuda, text = !options.has("json");
  const bool has_floor = has_gpu && lab.variants.back().is_built;
  if (has_gpu && !has_floor)
    std::cerr << "note: " << lab.variants.back().name
              << " is skipped: this toolkit lacks its library\n";
  if (text) {
    if (has_gpu) std::printf("GPU: %s\n", gpu_name().c_str());
    std::printf("CPU: %s, %d threads\n\n", cpu_name().c_str(), omp_get_max_threads());
    std::printf("%-18s %-16s %12s %12s %12s %10s %9s\n", "case", "variant", "median us", "min us",
                "max us", lab.throughput_unit.c_str(), "x floor");
  }
  Exit exit = Exit::ok;
  std::vector<JsonObject> rows;
  for (const Case &timed : cases) {
    // A case's list leaves out the hopeless variants, but one that is asked for by name still runs.
    const std::vector<std::string> &listed = timed.bench_variants;
    Variants wanted = variants;
    std::erase_if(wanted, [&](const Variant &each) {
      if (each.backend == Backend::cuda && (!has_gpu || !each.is_built)) return true;
      return !options.has("variant") && !listed.empty() && !std::ranges::count(listed, each.name);
    });
    if (wanted.empty() || (listed.empty() && !options.has("case"))) continue;

    const Problem problem = timed.make_from(options.seed);
    const CallTime floor =
        has_floor ? measure(lab.variants.back(), problem, batches) : CallTime{NAN};
    for (const Variant &variant : wanted) {
      if (problem.variant_for(variant) == nullptr) continue;
      try {
        const auto [us, min, max] = variant.is_floor ? floor : measure(variant, problem, batches);
        const double throughput = problem.work / us / 1e3, ratio = us / floor.median_us;
        JsonObject &row = rows.emplace_back().add("case", timed.name).add("variant", variant.name);
        row.add("median_us", us).add("min_us", min).add("max_us", max);
        row.add("throughput", throughput).add("floor_ratio", ratio);
        if (!text) continue;
        std::printf("%-18s %-16s ", timed.name.c_str(), variant.name.c_str());
        std::printf("%12.2f %12.2f %12.2f %10.1f", us, min, max, throughput);
        if (has_floor) std::printf(" %9.3f", ratio);
        std::cout << '\n' << std::flush;
      } catch (const WrongResult &it) {
        std::cerr << concat("note: FAILED ", variant.name, " on ", timed.name, ": ", it.what(),
                            "\n");
        exit = Exit::failed;
      }
    }
  }
  JsonObject report = json_report(lab.name, backend).add("toolkit", toolkit_version());
  report.add("throughput_unit", lab.throughput_unit).add("rows", rows);
  if (!text) std::cout << report.text() << '\n';
  return exit;
}

}  // namespace cudalabs
