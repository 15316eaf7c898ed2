// Launches, within the limits that NVIDIA's runtime enforces, and questions about kernels.
#include <fstream>

#include "simulator/runtime/runtime.h"

namespace cudalabs::sim {
namespace {

void check_limits(const Kernel &kernel, const Dimensions &grid, const Dimensions &block,
                  size_t shared_bytes) {
  const auto refuse = [&](cudaError_t status, const std::string &why) {
    throw Refusal(status, "`" + kernel.program.name() + "` " + why);
  };
  constexpr cudaError_t bad_config =
      CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto check = [&](const char *name, uint32_t size, uint32_t limit) {
      if (size >= 1 && size <= limit) return;
      refuse(bad_config, concat("has ", name, ".", std::string(1, "xyz"[axis]), " = ", size,
                                ", which must be from 1 to ", limit));
    };
    check("gridDim", grid[axis], Card::largest_grid[axis]);
    check("blockDim", block[axis], Card::largest_block[axis]);
  }
  const uint64_t limit =
      std::min<uint64_t>(kernel.program.kernel().function->max_threads, Card::threads_a_block);
  if (volume(block) > limit) {
    refuse(volume(block) > Card::threads_a_block ? bad_config : cudaErrorInvalidValue,
           concat("has ", volume(block), " threads a block, but the limit is ", limit));
  }
  if (shared_bytes > kernel.max_dynamic_shared_bytes) {
    refuse(cudaErrorInvalidValue,
           concat("asks for ", shared_bytes, " bytes of dynamic shared memory, but the limit is ",
                  kernel.max_dynamic_shared_bytes, "; cudaFuncSetAttribute raises that"));
  }
}

std::vector<std::byte> packed_arguments(const Program &program, void **arguments) {
  std::vector<std::byte> packed;
  for (const FrameVariable &parameter : program.kernel().parameters) {
    if (arguments == nullptr) throw Refusal(cudaErrorInvalidValue, "the kernel needs arguments");
    packed.resize(parameter.offset + parameter.bytes);
    std::memcpy(&packed[parameter.offset], *arguments++, parameter.bytes);
  }
  return packed;
}

// Inlined code may come from other files, so follow it outward to the kernel's own.
std::string file_of_kernel(const Program &program) {
  const Module &module = *program.module;
  unsigned location = program.code[program.kernel().end - 1].statement->location;
  while (module.locations[location].caller != 0) location = module.locations[location].caller;
  return source_line(module, location).file;
}

// The tests find out from this whether every kernel has run.
void log_launch(const Program &program) {
  const char *path = std::getenv("CUDALABS_LAUNCH_LOG");
  if (path == nullptr) return;
  static std::set<const Program *> logged;
  if (!logged.insert(&program).second) return;
  std::ofstream(path, std::ios::app)
      << concat(program.module->target, " ", file_of_kernel(program), " ", program.name(), "\n");
}

void run_kernel(const Program &program, LaunchConfig config,
                const std::vector<std::byte> &arguments, bool is_cooperative) {
  Gpu &gpu = runtime().gpu;
  log_launch(program);
  if (!is_cooperative) return Launch(gpu, program, config, arguments).run();
  Region *barrier = gpu.memory.allocate(16);
  if (barrier == nullptr) throw std::bad_alloc();
  gpu.clear(*barrier);
  config.grid_barrier = barrier->address;
  Launch(gpu, program, config, arguments).run();
  gpu.memory.free(*barrier);
}

cudaError_t queue_launch(const void *function, const cudaLaunchConfig_t &asked, void **arguments,
                         bool is_cooperative) {
  const Kernel &kernel = kernel_at(function);
  const Program &program = kernel.program;
  const Card &card = runtime().card;
  const Dimensions grid = {asked.gridDim.x, asked.gridDim.y, asked.gridDim.z};
  const Dimensions block = {asked.blockDim.x, asked.blockDim.y, asked.blockDim.z};
  check_limits(kernel, grid, block, asked.dynamicSmemBytes);
  const LaunchConfig config{
      grid,
      block,
      static_cast<uint32_t>(asked.dynamicSmemBytes),
      static_cast<unsigned>(card.sms),
      card.resident_blocks(volume(block), program.static_shared_bytes + asked.dynamicSmemBytes),
      0,
      Runtime::launch_call ? *Runtime::launch_call : HostCall::now()};
  if (is_cooperative && volume(grid) > uint64_t{config.sms} * config.blocks_an_sm) {
    throw Refusal(cudaErrorCooperativeLaunchTooLarge,
                  concat("only ", config.sms * config.blocks_an_sm,
                         " such blocks fit on this card at once; --sim-sms gives it more SMs"));
  }
  const std::vector<std::byte> packed = packed_arguments(program, arguments);
  std::vector<uint64_t> addresses(packed.size() / 8);  // Any of its words may be a pointer.
  std::copy_n(packed.data(), 8 * addresses.size(), reinterpret_cast<std::byte *>(addresses.data()));
  addresses.insert(addresses.end(), kernel.managed_variables.begin(),
                   kernel.managed_variables.end());
  const auto run = [=, &program] { run_kernel(program, config, packed, is_cooperative); };
  runtime().streams.queue(asked.stream,
                          {"the kernel `" + program.name() + "`", run, addresses, config.call},
                          cudaGraphNodeTypeKernel);
  return runtime().status();
}

}  // namespace

cudaError_t api::cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                                  size_t shared_bytes, cudaStream_t stream) {
  return queue_launch(function, {grid, block, shared_bytes, stream}, arguments, false);
}

cudaError_t api::cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block,
                                             void **arguments, size_t shared_bytes,
                                             cudaStream_t stream) {
  return queue_launch(function, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t api::cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function,
                                     void **arguments) {
  bool is_cooperative = false;
  for (const cudaLaunchAttribute &attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeClusterDimension)
      throw Unsupported("clusters of blocks");
    is_cooperative |=
        attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
  }
  return queue_launch(function, *config, arguments, is_cooperative);
}

cudaError_t api::cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *function) {
  const auto &[program, max_dynamic_shared_bytes, managed] = kernel_at(function);
  *attributes = {};
  attributes->sharedSizeBytes = program.static_shared_bytes;
  attributes->localSizeBytes = program.kernel().frame_bytes;
  attributes->maxThreadsPerBlock = program.kernel().function->max_threads;
  attributes->maxDynamicSharedSizeBytes = max_dynamic_shared_bytes;
  attributes->numRegs = 32;
  attributes->ptxVersion = program.module->target;
  attributes->binaryVersion = runtime().card.architecture;
  return cudaSuccess;
}

cudaError_t api::cudaFuncSetAttribute(const void *function, cudaFuncAttribute attribute,
                                      int value) {
  Kernel &kernel = kernel_at(function);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  const int room = runtime().card.shared_bytes_a_block() - kernel.program.static_shared_bytes;
  if (value < 0 || value > room)
    throw Refusal(cudaErrorInvalidValue,
                  concat("this card has room for ", room, " bytes, not ", value));
  kernel.max_dynamic_shared_bytes = value;
  return cudaSuccess;
}

cudaError_t api::cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                               int threads, size_t shared_bytes) {
  const auto &[program, max_dynamic_shared_bytes, managed] = kernel_at(function);
  const bool fits = shared_bytes <= max_dynamic_shared_bytes &&
                    static_cast<uint64_t>(threads) <= program.kernel().function->max_threads;
  *blocks =
      fits ? runtime().card.resident_blocks(threads, program.static_shared_bytes + shared_bytes)
           : 0;
  return cudaSuccess;
}

cudaError_t api::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *function, int threads, size_t shared_bytes, unsigned /*flags*/) {
  return api::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads,
                                                            shared_bytes);
}

}  // namespace cudalabs::sim
