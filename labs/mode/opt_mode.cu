// The top rung: count where the data allows it, and move the values only as a last resort.
//
// A short input is counted in hash tables, whatever it holds. For a long one, a sample suggests a
// method (library/choose.cpp):
// - a counter for each value, if the range is narrow;
// - the longest run, if the values look sorted;
// - hash tables, if few values are distinct;
// - a count of one favourite against all the rest, if that value is popular.
//
// The sample chooses the method, never the answer. Each method reads every value. Its answer is
// accepted only if it proves that no other value can occur as often. Otherwise the values are
// partitioned, by their hash or by the half sort, and each part is counted in shared memory.
//
// The cost that remains is one read of the input for narrow, sorted or skewed data, and one or two
// moves of it for the rest.
#include "mode/opt_mode.h"

#include "mode/library/methods.h"

using namespace cudalabs::mode;

size_t opt_mode_workspace_bytes(size_t size) { return workspace_bytes_for<int32_t>(size); }

cudaError_t opt_mode(const int32_t *values, size_t size, Mode *mode, void *workspace,
                     size_t workspace_bytes, cudaStream_t stream) {
  if (!is_valid_call(values, size, mode, workspace, workspace_bytes)) return cudaErrorInvalidValue;
  ModeCall call(Source(values, size), fields_of(mode), workspace, stream);
  return find_mode(call);
}
