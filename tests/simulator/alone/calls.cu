// The runtime's calls, the reports of the host's lines, and how a program ends.
#include <unistd.h>

#include "programs.h"

extern "C" cudaError_t cudaProfilerStart();

namespace {

__device__ int seven = 7;
__global__ void greet() { printf("hello\n"); }
__global__ void fill(int *to) { to[threadIdx.x] = threadIdx.x; }  // wrong_bounds
__global__ void spill(int *to) {
  to[threadIdx.x + 8] = 1;                         // keeps_going
  to[0] = to[static_cast<int>(threadIdx.x) - 99];  // keeps_going
}

PROGRAM(right_attributes) {
  cudaDeviceProp card{};
  EXPECT(cudaGetDeviceProperties(&card, 0) == cudaSuccess);
  const auto attribute = [](int number) {
    int value = -7;
    EXPECT(cudaDeviceGetAttribute(&value, cudaDeviceAttr(number), 0) == cudaSuccess);
    return value;
  };
  for (int number = 1; number < cudaDevAttrMax; ++number) EXPECT(attribute(number) >= -1);
  EXPECT(attribute(cudaDevAttrComputeMode) == cudaComputeModeDefault);
  EXPECT(attribute(cudaDevAttrMaxBlockDimZ) == 64 && card.maxThreadsDim[2] == 64);
  EXPECT(attribute(cudaDevAttrMaxTexture2DHeight) == card.maxTexture2D[1]);
  EXPECT(std::strcmp(cudaGetErrorString(cudaProfilerStart()), "no error") == 0);
  EXPECT(std::strcmp(cudaGetErrorName(cudaErrorNoDevice), "cudaErrorNoDevice") == 0);
}

PROGRAM(right_kinds_of_memory) {
  static int own[32];
  int *managed = nullptr, *mapped = nullptr;
  cudaMallocManaged(&managed, sizeof own);
  EXPECT(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped) == cudaSuccess);
  EXPECT(cudaHostGetDevicePointer(&mapped, own, 0) == cudaSuccess);
  EXPECT(cudaStreamAttachMemAsync(nullptr, managed, 0, cudaMemAttachGlobal) == cudaSuccess);
  fill<<<1, 32>>>(mapped);
  cudaDeviceSynchronize();
  EXPECT(own[31] == 31);
  const auto type_of = [](const void *pointer) {
    cudaPointerAttributes attributes{};
    return cudaPointerGetAttributes(&attributes, pointer), attributes.type;
  };
  EXPECT(type_of(managed) == cudaMemoryTypeManaged && type_of(own) == cudaMemoryTypeHost);
  EXPECT(cudaHostUnregister(own) == cudaSuccess && type_of(own) == cudaMemoryTypeUnregistered);
}

PROGRAM(refusals) {
  int *pinned = nullptr, *device = on_device(1), value = 0;
  cudaMallocHost(&pinned, 4);
  EXPECT(cudaFree(pinned) == cudaErrorInvalidValue);  // refusals
  EXPECT(cudaFreeHost(device) == cudaErrorInvalidValue);
  EXPECT(cudaHostRegister(pinned, 4, 0) == cudaErrorInvalidValue);
  EXPECT(cudaStreamAttachMemAsync(nullptr, device) == cudaErrorInvalidValue);
  EXPECT(cudaHostUnregister(&value) == cudaErrorHostMemoryNotRegistered);
  EXPECT(cudaMemcpy(device, &value, 4, cudaMemcpyKind(7)) == cudaErrorInvalidMemcpyDirection);
  greet<<<1, 2000>>>();  // refusals
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event), cudaEventSynchronize(event);
  float time = 0;
  EXPECT(cudaEventElapsedTime(&time, event, event) == cudaErrorInvalidResourceHandle);
  EXPECT(cudaEventDestroy(event) == cudaSuccess);
  EXPECT(cudaEventDestroy(event) == cudaErrorInvalidResourceHandle);
  cudaMemcpyToSymbol(seven, &value, 4);
  cudaDeviceReset();
  EXPECT(cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyFromSymbol(&value, seven, 4) == cudaSuccess && value == 7);
}

PROGRAM(wrong_second_free) {  // a second free of
  int *number = nullptr;
  cudaMallocAsync(&number, 4, nullptr);
  fill<<<1, 1>>>(number);
  cudaFreeAsync(number, nullptr);
  cudaFreeAsync(number, nullptr);  // wrong_second_free
}

PROGRAM(wrong_bounds) {  // byte 64 of the allocation from calls.cu:
  int *numbers = nullptr;
  cudaMalloc(&numbers, 64);
  fill<<<1, 32>>>(numbers);  // wrong_bounds
}

PROGRAM(wrong_host_read) {  // a device pointer on the host
  const int *numbers = on_device(4);
  std::printf("%d\n", numbers[2]);  // wrong_host_read
}

PROGRAM(wrong_kind) {  // Use cudaMemcpyDeviceToDevice
  int *numbers = on_device(2);
  cudaMemcpy(numbers, numbers + 1, 4, cudaMemcpyHostToDevice);  // wrong_kind
}

PROGRAM(wrong_after_reset) {  // a use of freed memory
  int *numbers = on_device(32);
  cudaDeviceReset();
  fill<<<1, 32>>>(numbers);  // wrong_after_reset
}

PROGRAM(keeps_going) {
  int *numbers = on_device(9);
  for (int launch = 0; launch < 3; ++launch) spill<<<1, 2>>>(numbers);
  std::printf("%d\n", fetched(numbers + 8));
}

PROGRAM(unsupported) {
  cudaIpcMemHandle_t handle;
  cudaIpcGetMemHandle(&handle, on_device(1));  // unsupported
}

PROGRAM(leaves_work_and_exits) {
  greet<<<1, 1>>>();
  std::exit(42);
}

PROGRAM(crashes) {
  int *volatile wild = reinterpret_cast<int *>(0x1234'5678'9abc'def0);  // NOLINT(*-int-to-ptr)
  on_device(1);
  *wild = 1;
}

PROGRAM(takes_long) {
  sleep(3);
  fill<<<1, 1>>>(on_device(1));
}

PROGRAM(times_itself) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event), cudaEventRecord(event), cudaEventSynchronize(event);
  float time = 0;
  for (int i = 0; i < 2; ++i) EXPECT(cudaEventElapsedTime(&time, event, event) == cudaSuccess);
}

}  // namespace

int main(int, char **arguments) {
  const Program *program = Program::first;
  while (std::strcmp(program->name, arguments[1]) != 0) program = program->next;
  program->run();
}
