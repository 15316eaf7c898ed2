// The `bench` command: times the variants beside the floor.
#include <omp.h>

#include "common/harness/trial.h"

namespace cudalabs {

static Trial trial_of(const Variant &chosen, const Problem &problem,
                      const Trial *on_gpu = nullptr) {
  return {*problem.variant_for(chosen),
          problem,
          {.cold_bytes = 6 * machine_for(chosen.backend)->cache_bytes(),
           .original = chosen.backend == Backend::cuda ? on_gpu : nullptr}};
}

// Follows a warm-up call. A call of over a fifth of a second is steady enough to time once.
static CallTime time_trial(Trial &trial, auto batches) {
  const auto time_batch = [&](size_t calls) {
    return trial.machine->microseconds_of([&] { trial.call(calls); });
  };
  const double us = time_batch(1);
  return us > 2e5 && !batches ? CallTime{us, us, us} : time_calls(time_batch, 3e3, batches);
}

// Checks the variant, times it and checks it again. Throws WrongResult when a check fails.
static CallTime measure(Trial trial, auto batches) {
  trial.call();
  if (const Fault fault = trial.find_wrong_output()) throw WrongResult(*fault);
  const CallTime time = time_trial(trial, batches);
  if (const Fault fault = trial.find_fault()) throw WrongResult(*fault);
  return time;
}

// The floor that the case lists, or else the lab's last variant.
static const Variant &floor_of(const Lab &lab, const Case &timed) {
  const auto listed = std::ranges::find_if(lab.variants, [&](const Variant &each) {
    return each.is_floor && std::ranges::count(timed.bench_variants, each.name) > 0;
  });
  return listed != lab.variants.end() ? *listed : lab.variants.back();
}

Exit bench(const Lab &lab, const Options &options) {
  const auto batches = options.integer("iterations", 1, 1'000'000);
  const std::vector<Case> cases = lab.select_cases(options.all("case"), Size::timed);
  const auto [variants, backend, lacks_gpu] = select_variants(lab, options);
  const bool has_gpu = backend == Backend::cuda, text = !options.has("json");
  if (has_gpu) note_slow_build();
  if (has_gpu && !lab.variants.back().is_built)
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
    const Variant &floor = floor_of(lab, timed);
    std::unique_ptr<Trial> of_floor;
    CallTime floor_time{NAN};
    if (has_gpu && floor.is_built) {
      of_floor.reset(new Trial(trial_of(floor, problem)));
      of_floor->call();
      floor_time = time_trial(*of_floor, batches);
    }
    for (const Variant &variant : wanted) {
      if (problem.variant_for(variant) == nullptr) continue;
      try {
        const auto [us, min, max] =
            variant.name == floor.name
                ? floor_time
                : measure(trial_of(variant, problem, of_floor.get()), batches);
        const double throughput = problem.work / us / 1e3, ratio = us / floor_time.median_us;
        JsonObject &row = rows.emplace_back().add("case", timed.name).add("variant", variant.name);
        row.add("median_us", us).add("min_us", min).add("max_us", max);
        row.add("throughput", throughput).add("floor_ratio", ratio);
        if (!text) continue;
        std::printf("%-18s %-16s ", timed.name.c_str(), variant.name.c_str());
        std::printf("%12.2f %12.2f %12.2f %10.1f", us, min, max, throughput);
        if (of_floor) std::printf(" %9.3f", ratio);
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
