// Finding a keyword in a text, or many in one pass.
#ifndef CUDALABS_SEARCH_H
#define CUDALABS_SEARCH_H

#include "keyword.h"
#include "keyword_set.h"
#include "status.h"

namespace cudalabs {

// Finds every place where the keyword starts in a text in host memory, overlapping matches
// included. The time is linear in the sizes of the text and the keyword, whatever they hold.
Status host_search(const uint8_t *text, size_t size, Keyword keyword, Matches matches,
                   Where where = Where::best);

// The same for every keyword of a set, those inside others included. The time is linear in the
// size of the text, that of the keywords and the matches that are written, whatever they hold.
Status host_search_many(const uint8_t *text, size_t size, const KeywordSet &set,
                        KeywordMatches matches, Where where = Where::best);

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

namespace cudalabs {

// The device memory that gpu_search_many needs: about a quarter of the text, plus 8 bytes for each
// keyword and for each byte of the longest. That is enough for any smaller text too. It is not
// prepared in any way.
size_t gpu_search_many_workspace_bytes(size_t size, const KeywordSet &set);

// As host_search_many, with the rules of opt_search. `set` stays on the host, and is not needed
// after the call returns. `set_on_device` is a copy of its data(), aligned to 16 bytes, which any
// number of calls may share. A set that is not compiled returns cudaErrorInvalidValue too.
cudaError_t gpu_search_many(const uint8_t *text, size_t size, const KeywordSet &set,
                            const void *set_on_device, KeywordMatches matches, void *workspace,
                            size_t workspace_bytes, cudaStream_t stream);

}  // namespace cudalabs
#endif

#endif  // CUDALABS_SEARCH_H
