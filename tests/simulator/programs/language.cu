// Right programs that use each part of CUDA C++.
#include <cuda_fp16.h>

#include <cassert>
#include <cmath>
#include <cstdio>

#include "tests/simulator/programs/program.h"

namespace {

__constant__ int weights[4] = {1, 2, 3, -4};
__device__ int total = 100;
__device__ int *to_total = &total;
__device__ const char *names[2] = {"even", "odd"};
#ifdef __clang__  // Which only lints this, and has no managed variables.
#undef __managed__
#define __managed__ __device__  // NOLINT(bugprone-reserved-identifier)
#endif
__managed__ int managed = 5;

__global__ void use_variables() { atomicAdd(to_total, weights[threadIdx.x % 4] * managed); }

struct Pair {
  int whole;
  char letter;
  double real;
};

__device__ __noinline__ Pair sum_down(Pair pair, int n) {
  pair.whole += n;
  return n > 0 ? sum_down(pair, n - 1) : pair;
}
__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

struct Shape {
  __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};
__device__ __noinline__ int corners_of(const Shape &shape) { return shape.corners(); }

__global__ void call(Pair start, int *out) {
  const int lane = threadIdx.x;
  int squares[40];
  for (int i = 0; i < 40; ++i) squares[i] = i * i;
  auto *heap = static_cast<int *>(malloc(sizeof(int)));
  *heap = lane % 2 == 0 ? corners_of(Shape()) : corners_of(Square());
  const Pair pair = sum_down(start, lane);
  out[lane] = pair.whole + pair.letter + fibonacci(lane % 12) + squares[lane + out[lane]] + *heap;
  free(heap);
}

__global__ void compute(float x, double y, double *out) {
  out[0] = sqrtf(x) + sinf(x) + expf(x) + logf(x) + powf(x, 1.5F) + __expf(x) + floorf(x) / x;
  out[1] = sqrt(y) + sin(y * 1e12) + exp(y) + log(y) + pow(y, y) + ceil(y);
  out[2] = __half2float(__hfma(__float2half(x), __float2half(x), __float2half(x)));
}

__global__ void print() {
  assert(threadIdx.x < 64);
  if (threadIdx.x == 33)
    printf("%d is %s, %5.2f%% of %llu%c", 33, names[threadIdx.x % 2], 0.5, 1ULL << 40, '\n');
}

__global__ void index_in_3d(int *out) {
  extern __shared__ int dynamic[];
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  dynamic[thread] = thread;
  const int threads = __syncthreads_count(1);
  atomicAdd(&out[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x],
            dynamic[threads - 1 - thread]);
}

__global__ void add(int *to, int amount) { *to += amount; }
__global__ void __launch_bounds__(128) bounded() {}

}  // namespace

PROGRAM(right_module_variables) {
  const int ten = 10;
  CHECK_CUDA(cudaMemcpyToSymbol(weights, &ten, sizeof ten, 3 * sizeof ten));
  managed += 1;
  use_variables<<<2, 8>>>();
  int result = 0;
  CHECK_CUDA(cudaMemcpyFromSymbol(&result, total, sizeof result));
  EXPECT(result == 100 + 4 * 16 * 6);
}

PROGRAM(right_calls) {
  const Array out(32, 1);
  call<<<1, 32>>>({1000, 7, 0.5}, out);
  EXPECT(out.at(0) == 1007 + 1 && out.at(11) == 1007 + 66 + 89 + 144 + 4);
}

PROGRAM(right_floats) {
  const Array<double> out(3);
  const double x = 2.5;
  compute<<<1, 1>>>(x, x, out);
  EXPECT(fabs(out.at(0) - (sqrt(x) + sin(x) + 2 * exp(x) + log(x) + pow(x, 1.5) + 2 / x)) < 1e-4);
  EXPECT(fabs(out.at(1) - (sqrt(x) + sin(x * 1e12) + exp(x) + log(x) + pow(x, x) + 3)) < 1e-12);
  EXPECT(out.at(2) == 8.75);
}

PROGRAM(right_printf) { print<<<1, 64>>>(); }

PROGRAM(right_three_dimensions) {
  const Array out(24, 0);
  index_in_3d<<<dim3(2, 3, 4), dim3(5, 3, 3), 45 * sizeof(int)>>>(out);
  EXPECT(out.at(0) == 990 && out.at(23) == 990);
}

PROGRAM(right_streams_and_events) {
  const Array value(1, 0);
  const cudalabs::Stream first = cudalabs::new_stream(), second = cudalabs::new_stream();
  CHECK_CUDA(cudaDeviceSynchronize());
  int *pinned = nullptr;
  CHECK_CUDA(cudaMallocHost(&pinned, sizeof(int)));
  cudaEvent_t start = nullptr, added = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&added);
  cudaEventRecord(start, first.get());
  add<<<1, 1, 0, first.get()>>>(value, 2);
  cudaEventRecord(added, first.get());
  cudaStreamWaitEvent(second.get(), added);
  cudaMemcpyAsync(pinned, value, sizeof(int), cudaMemcpyDeviceToHost, second.get());
  add<<<1, 1, 0, second.get()>>>(pinned, 3);
  CHECK_CUDA(cudaStreamSynchronize(second.get()));
  float milliseconds = -1;
  CHECK_CUDA(cudaEventElapsedTime(&milliseconds, start, added));
  EXPECT(*pinned == 5 && milliseconds > 0);
}

// It prints each status, and a test compares them with a GPU's.
PROGRAM(refusals) {
  const Array out(4, 0);
  int host = 0;
  const auto show = [] { puts(cudaGetErrorName(cudaGetLastError())); };
  for (const dim3 grid : {dim3(0), dim3(1, 65536), dim3(1, 1, 65536), dim3(1U << 31)})
    bounded<<<grid, 1>>>(), show();
  for (const dim3 block : {dim3(0), dim3(1025), dim3(1, 1, 65), dim3(64, 32)})
    add<<<1, block>>>(out, 0), show();
  for (const unsigned threads : {128, 129}) bounded<<<1, threads>>>(), show();
  for (const unsigned bytes : {48 << 10, (48 << 10) + 1}) bounded<<<1, 1, bytes>>>(), show();
  for (const int bytes : {1 << 20, 64 << 10}) {
    cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), show();
    bounded<<<1, 1, 64 << 10>>>(), show();
  }
  cudaMemset(out, 0, 1 << 30), show();
  cudaMemset(&host, 0, sizeof host), show();
  cudaMemcpy(&host, out, sizeof host, cudaMemcpyHostToDevice), show();
  cudaFree(out + 1), show();
  cudaSetDevice(99), show();
}

PROGRAM(refused_null_pointers) {
  constexpr cudaError_t refused = cudaErrorInvalidValue;
  void *memory = nullptr;
  cudaGraph_t graph = nullptr;
  CHECK_CUDA(cudaGraphCreate(&graph, 0));
  EXPECT(cudaGetDevice(nullptr) == refused);
  EXPECT(cudaGetLastError() == refused);
  EXPECT(cudaGetDeviceProperties(nullptr, 0) == refused);
  EXPECT(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0) == refused);
  EXPECT(cudaRuntimeGetVersion(nullptr) == refused);
  EXPECT(cudaMalloc(nullptr, 4) == refused);
  EXPECT(cudaMallocPitch(&memory, nullptr, 4, 4) == refused);
  EXPECT(cudaEventCreate(nullptr) == refused);
  EXPECT(cudaStreamCreate(nullptr) == refused);
  EXPECT(cudaStreamGetFlags(nullptr, nullptr) == refused);
  EXPECT(cudaFuncGetAttributes(nullptr, bounded) == refused);
  EXPECT(cudaMemcpy3D(nullptr) == refused);
  EXPECT(cudaGraphAddEmptyNode(nullptr, graph, nullptr, 0) == refused);
  EXPECT(cudaGraphGetNodes(graph, nullptr, nullptr) == refused);
  cudaGraphNode_t node = nullptr;
  EXPECT(cudaGraphAddEmptyNode(&node, graph, nullptr, 1) == refused);
  EXPECT(cudaLaunchHostFunc(nullptr, nullptr, nullptr) == refused);
  EXPECT(cudaLaunchKernel(add, 1, 1, nullptr) == refused);
}

PROGRAM(right_null_pointers) {
  size_t count = 0;
  CHECK_CUDA(cudaMemGetInfo(nullptr, &count));
  EXPECT(count > 0);
  CHECK_CUDA(cudaMemGetInfo(&count, nullptr));
  CHECK_CUDA(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  CHECK_CUDA(cudaLaunchKernel(bounded, 1, 1, nullptr));
  CHECK_CUDA(cudaLaunchCooperativeKernel(bounded, 1, 1, nullptr));
  const cudaLaunchConfig_t config{1, 1, 0, nullptr, nullptr, 0};
  CHECK_CUDA(cudaLaunchKernelExC(&config, reinterpret_cast<void *>(bounded), nullptr));
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaArray_t array = nullptr;
  CHECK_CUDA(cudaMallocArray(&array, &format, 4));
  CHECK_CUDA(cudaArrayGetInfo(nullptr, nullptr, nullptr, array));
  CHECK_CUDA(cudaFreeArray(nullptr));
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t nodes[2];
  CHECK_CUDA(cudaGraphCreate(&graph, 0));
  for (cudaGraphNode_t &node : nodes) CHECK_CUDA(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
#if CUDART_VERSION >= 13000
  CHECK_CUDA(cudaGraphAddDependencies(graph, nodes, nodes + 1, nullptr, 1));
#endif
  CHECK_CUDA(cudaGraphGetNodes(graph, nullptr, &count));
  EXPECT(count == 2);
  cudaStream_t stream = nullptr;
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK_CUDA(cudaStreamEndCapture(stream, nullptr));
}
