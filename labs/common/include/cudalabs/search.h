// Finding a keyword in a text.
#ifndef CUDALABS_SEARCH_H
#define CUDALABS_SEARCH_H

#include "keyword.h"
#include "status.h"

namespace cudalabs {

// Finds every place where the keyword starts in a text in host memory, overlapping matches
// included. The time is linear in the sizes of the text and the keyword, whatever they hold.
Status host_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                   Where where = Where::best);

}  // namespace cudalabs

#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>

// The device memory that opt_search needs: about an eighth of the text, plus 4 times the keyword.
// That is enough for any smaller text and keyword too. It is not prepared in any way.
size_t opt_search_workspace_bytes(size_t size, size_t keyword_size);

// As host_search, but every pointer is a device pointer, those inside `keyword` and `matches` too.
// The text has any alignment. The workspace is aligned to 16 bytes, and serves one call at a time.
//
// The work is queued on `stream`, and the call does not wait for it. A null pointer, a keyword that
// is empty or too long, a text of more than 500 GiB or a short workspace returns
// cudaErrorInvalidValue.
cudaError_t opt_search(const uint8_t *text, size_t size, cudalabs::Keyword keyword,
                       cudalabs::Matches matches, void *workspace, size_t workspace_bytes,
                       cudaStream_t stream);
#endif

#endif  // CUDALABS_SEARCH_H
