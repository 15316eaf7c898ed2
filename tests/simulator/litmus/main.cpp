// Usage: litmus SEEDS|--gpu. Runs both forms of each test in each of its places, and prints what is
// amiss. A GPU finds no race, so there the right forms only have to run to their end.
#include <cstdio>
#include <string>

#include "common/gpu/resources.h"
#include "simulator/simulator.h"
#include "tests/simulator/litmus/litmus.h"

using namespace cudalabs;

std::vector<Litmus> &litmus_tests() {
  static std::vector<Litmus> all;
  return all;
}

struct Shape {
  Place place;
  const char *name;
  unsigned blocks, threads, apart;
};
constexpr Shape shapes[] = {{lanes_shared, "lanes, shared memory", 1, 3, 1},
                            {lanes_global, "lanes, global memory", 1, 3, 1},
                            {warps_shared, "warps, shared memory", 1, 96, 32},
                            {warps_global, "warps, global memory", 1, 96, 32},
                            {blocks, "blocks", 3, 1, 1},
                            {one_whole_block, "one whole block", 1, 64, 1},
                            {two_whole_blocks, "two whole blocks", 2, 64, 1}};

// Returns the report of a fault, or a line about a warning, or nothing.
static std::string run(Kernel kernel, Shape shape, int seed) {
  static const auto memory = device_memory(sizeof(::Memory)), outputs = device_memory(128 * 4);
  sim::set_seed(seed);
  CHECK_CUDA(cudaMemset(memory.get(), 0, sizeof(::Memory)));
  void *pointers[] = {memory.get(), outputs.get()};
  void *arguments[] = {static_cast<void *>(&pointers[0]), static_cast<void *>(&pointers[1]),
                       &shape.apart};
  CHECK_CUDA(cudaLaunchKernel(reinterpret_cast<void *>(kernel), shape.blocks, shape.threads,
                              arguments, 0, nullptr));
  const cudaError_t status = cudaDeviceSynchronize();
  if (!sim::is_running()) return status == cudaSuccess ? "" : cudaGetErrorString(status);
  return sim::take_fault().value_or(sim::suspicion());
}

static bool passes(const Litmus &test, const Shape &shape, int seed) {
  const std::string right = run(test.right, shape, seed);
  if (right.empty() && !sim::is_running()) return true;
  const std::string wrong = run(test.wrong, shape, seed);
  if (right.empty() && wrong.starts_with("a race") && wrong.find(test.words) != std::string::npos)
    return true;
  std::printf("%s, in %s, with seed %d\nThe right form: %s\nThe wrong form: %s\n\n", test.name,
              shape.name, seed, right.c_str(), wrong.c_str());
  return false;
}

int main(int argc, char **argv) try {
  const bool on_gpu = argc == 2 && argv[1] == std::string("--gpu");
  const int seeds = argc == 2 && !on_gpu ? std::stoi(argv[1]) : 20;
  if (!on_gpu) sim::start({});
  int pairs = 0, failures = 0;
  for (const Litmus &test : litmus_tests()) {
    for (const Shape &shape : shapes) {
      if ((test.places & shape.place) == 0) continue;
      int seed = 0;
      while (seed < seeds && passes(test, shape, seed)) ++seed;
      ++pairs;
      failures += seed < seeds ? 1 : 0;
    }
  }
  std::printf("%d of %d pairs failed\n", failures, pairs);
  return failures > 0 || pairs == 0 ? 1 : 0;
} catch (const std::exception &error) {
  std::puts(error.what());
  return 1;
}
