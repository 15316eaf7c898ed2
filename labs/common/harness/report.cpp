#include "common/harness/report.h"

#include <fstream>

#include "common/gpu/device.h"

namespace cudalabs {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace

const char *name_of(Backend backend) { return backend == Backend::cuda ? "cuda" : "cpu"; }

std::string device_name(Backend backend) {
  return backend == Backend::cuda ? gpu_name() : processor_name();
}

JsonObject json_report(const Lab &lab, Backend backend) {
  return JsonObject()
      .add("schema", 1)
      .add("lab", lab.name)
      .add("backend", name_of(backend))
      .add("device", device_name(backend));
}

}  // namespace cudalabs
