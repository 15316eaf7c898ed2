// Lists some of many entries, in their order, into arrays of just the right size.
//
// Each warp takes a contiguous share of the entries. One kernel counts those that each warp will
// list. The host then makes room, and a second kernel writes them, with ballots for their places.
//
// `Entries` has a `size`, `is_listed(i)`, and the `value(i)` and `count(i, first)` of a listed
// entry. `first` is the entry after the one that was listed before. For any entry, `first_for(i)`
// finds that.
#pragma once

#include "mode/library/scores.cuh"

namespace cudalabs::mode {

constexpr unsigned listing_threads = 256, most_listing_warps = 8192;

template <class Entries>
__device__ size_t share_of(const Entries &entries) {
  return round_up(ceil_div(entries.size, grid_size() / warp_size), warp_size);
}

// Calls `visit(index, is_listed, ballot)` in all lanes, for each 32 entries of the warp's share.
template <class Entries, class Visit>
__device__ void for_each_ballot(const Entries &entries, const Visit &visit) {
  constexpr unsigned in_flight = 8;
  const size_t share = share_of(entries);
  const size_t begin = grid_thread() / warp_size * share, end = min(begin + share, entries.size);
  for (size_t first = begin; first < end; first += in_flight * warp_size) {
    const auto index = [&](unsigned i) { return first + i * warp_size + threadIdx.x % warp_size; };
    bool is_listed[in_flight];
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i)
      is_listed[i] = entries.is_listed(min(index(i), end - 1)) && index(i) < end;
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i)
      visit(index(i), is_listed[i], __ballot_sync(all_lanes, is_listed[i]));
  }
}

template <class Entries>
__global__ void count_listed(Entries entries, uint32_t *of_warps, MethodResult *result) {
  uint32_t listed = 0;
  for_each_ballot(entries, [&](size_t, bool, unsigned ballot) { listed += __popc(ballot); });
  if (threadIdx.x % warp_size != 0) return;
  of_warps[grid_thread() / warp_size] = listed;
  if (listed != 0) atomicAdd(&result->listed, listed);
  if (grid_thread() == 0) result->rival_bound = entries.strays();
}

template <class Entries, class Value>
__global__ void write_listed(Entries entries, const uint32_t *of_warps, Ordinals<Value> ordinals,
                             ValueCounts list) {
  const unsigned lane = threadIdx.x % warp_size;
  const unsigned warp = grid_thread() / warp_size, first_warp = warp - threadIdx.x / warp_size;
  uint32_t part = 0, place = 0;
#pragma unroll 8
  for (unsigned earlier = threadIdx.x; earlier < first_warp; earlier += listing_threads)
    part += of_warps[earlier];
  sum_in_lower_threads(part, place);
  place += warp_sum(first_warp + lane < warp ? of_warps[first_warp + lane] : 0);
  size_t first =
      entries.first_for(min(grid_thread() / warp_size * share_of(entries), entries.size - 1));
  for_each_ballot(entries, [&](size_t index, bool is_listed, unsigned ballot) {
    const auto after_last = [&](int lanes) {
      return lanes == 0 ? first : index - lane + warp_size - __clz(lanes);
    };
    const unsigned lower = ballot & ((1U << lane) - 1);
    if (is_listed)
      ordinals.write(list, place + __popc(lower), entries.value(index),
                     entries.count(index, after_last(lower)));
    place += __popc(ballot);
    first = after_last(ballot);
  });
}

// `of_warps` has room for most_listing_warps. If the entries have any `strays()`, which are values
// that they leave out, nothing is listed and `is_done` stays false.
template <class Entries, class Value>
cudaError_t list_entries(const ModeCall<Value> &call, const Entries &entries, uint32_t *of_warps,
                         const MakeRoom &make_room, bool &is_done) {
  const unsigned blocks = std::min<size_t>(ceil_div(entries.size, 4 * listing_threads),
                                           most_listing_warps * warp_size / listing_threads);
  MethodResult result{};
  RETURN_IF_FAILED(call.clear_result());
  count_listed<<<blocks, listing_threads, 0, call.stream>>>(entries, of_warps, call.result);
  RETURN_IF_FAILED(call.fetch_result(result));
  is_done = result.rival_bound == 0;
  if (!is_done) return cudaSuccess;
  const ValueCounts list = make_room(result.listed);
  if (list.values == nullptr || list.counts == nullptr) return cudaErrorMemoryAllocation;
  write_listed<<<blocks, listing_threads, 0, call.stream>>>(entries, of_warps, call.source.ordinals,
                                                            list);
  return cudaGetLastError();
}

}  // namespace cudalabs::mode
