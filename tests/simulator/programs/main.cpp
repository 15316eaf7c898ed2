// Usage: simulator_programs [NAME gpu|75|80 SEED]. With no arguments, it lists the names.
#include <iostream>

#include "simulator/simulator.h"
#include "tests/simulator/programs/program.h"

using namespace cudalabs;

std::map<std::string, void (*)()> &programs() {
  static std::map<std::string, void (*)()> all;
  return all;
}

static Fault run(const char *name) {
  Fault fault;
  try {
    programs().at(name)();
    CHECK_CUDA(cudaDeviceSynchronize());
  } catch (const std::exception &error) {
    fault = error.what();
  }
  const Fault report = sim::take_fault();
  return report ? report : fault;
}

int main(int argc, char **argv) try {
  if (argc != 4) {
    for (const auto &[name, program] : programs()) std::cout << name << '\n';
    return 0;
  }
  if (argv[2] != std::string("gpu")) sim::start({std::stoi(argv[2])});
  sim::set_seed(std::stoi(argv[3]));
  const Fault fault = run(argv[1]);
  if (fault) std::cout << *fault << '\n';
  return fault ? 1 : 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 3;
}
