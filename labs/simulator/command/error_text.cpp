// The names and the descriptions of CUDA's errors.
// NOLINTBEGIN(bugprone-reserved-identifier)
#include "simulator/command/command.h"

EXPORTED const char *__wrap_cudaGetErrorName(cudaError_t error) {
#define ERROR_NAME(name) \
  if (error == (name)) return #name;
#include <error_names.inc>
#undef ERROR_NAME
  return "unrecognized error code";
}

// For the errors that the simulator returns, these are CUDA's words, since programs print them.
EXPORTED const char *__wrap_cudaGetErrorString(cudaError_t error) {
  constexpr std::pair<cudaError_t, const char *> descriptions[] = {
      {cudaSuccess, "no error"},
      {cudaErrorInvalidValue, "invalid argument"},
      {cudaErrorMemoryAllocation, "out of memory"},
      {cudaErrorInvalidConfiguration, "invalid configuration argument"},
      {cudaErrorInvalidPitchValue, "invalid pitch argument"},
      {cudaErrorInvalidSymbol, "invalid device symbol"},
      {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
      {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
      {cudaErrorInvalidDeviceFunction, "invalid device function"},
      {cudaErrorInvalidDevice, "invalid device ordinal"},
      {cudaErrorInvalidResourceHandle, "invalid resource handle"},
      {cudaErrorSymbolNotFound, "named symbol not found"},
      {cudaErrorNotReady, "device not ready"},
      {cudaErrorInitializationError, "initialization error"},
      {cudaErrorMissingConfiguration, "__global__ function call is not configured"},
      {cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"},
      {cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"},
      {cudaErrorUnsupportedLimit, "limit is not supported on this architecture"},
      {cudaErrorIllegalState, "the operation cannot be performed in the present state"},
      {cudaErrorHostMemoryAlreadyRegistered,
       "part or all of the requested memory range is already mapped"},
      {cudaErrorHostMemoryNotRegistered,
       "pointer does not correspond to a registered memory region"},
      {cudaErrorLaunchFailure, "unspecified launch failure"},
      {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
      {cudaErrorNotPermitted, "operation not permitted"},
      {cudaErrorNotSupported, "operation not supported"},
      {cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"},
      {cudaErrorStreamCaptureInvalidated,
       "operation failed due to a previous error during capture"},
      {cudaErrorStreamCaptureMerge,
       "operation would result in a merge of separate capture sequences"},
      {cudaErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"},
      {cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"},
      {cudaErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"},
      {cudaErrorStreamCaptureImplicit,
       "operation would make the legacy stream depend on a capturing blocking stream"},
      {cudaErrorGraphExecUpdateFailure,
       "the graph update was not performed because it included changes which violated constraints "
       "specific to instantiated graph update"},
      {cudaErrorUnknown, "unknown error"}};
  for (const auto &[known, description] : descriptions) {
    if (known == error) return description;
  }
  return __wrap_cudaGetErrorName(error);
}
// NOLINTEND(bugprone-reserved-identifier)
