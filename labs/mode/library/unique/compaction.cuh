// Lists some of many entries, in their order, into arrays of just the right size.
//
// Each warp takes a contiguous share of the entries. One kernel counts those that each warp will
// list. The host then makes room, and a second kernel writes them, with ballots for their places.
//
// `Entries` has a `size`, `is_listed(i)`, and the `value(i)` and `count(i, first)` of a listed
// entry. `first` is the entry after the one that was listed before. `is_flawed(i)` says whether an
// entry shows that the list would be wrong.
#pragma once

#include "mode/library/scores.cuh"

namespace cudalabs::mode {

constexpr unsigned listing_threads = 256, most_listing_warps = 8192;

// What one warp will list.
struct alignas(8) WarpListing {
  uint32_t entries;
  uint32_t end;  // The index after its last, or 0.
};

// Calls `visit(index, is_listed, ballot)` in all lanes, for each 32 entries of the warp's share.
template <class Entries, class Visit>
__device__ void for_each_ballot(const Entries &entries, const Visit &visit) {
  constexpr unsigned in_flight = 8;
  const size_t share = round_up(ceil_div(entries.size, grid_size() / warp_size), warp_size);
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
__global__ void count_listed(Entries entries, WarpListing *of_warps, MethodResult *result) {
  uint32_t listed = 0, end = 0;
  bool is_flawed = false;
  for_each_ballot(entries, [&](size_t index, bool is_listed, unsigned ballot) {
    listed += __popc(ballot);
    end = is_listed ? index + 1 : end;
    is_flawed |= entries.is_flawed(min(index, entries.size - 1));
  });
  end = warp_best(end);
  is_flawed = __any_sync(all_lanes, is_flawed);
  if (threadIdx.x % warp_size != 0) return;
  of_warps[grid_thread() / warp_size] = {listed, end};
  if (listed != 0) atomicAdd(&result->listed, listed);
  if (is_flawed) give_up(result);
}

// The whole block calls this. It sums up the listings of the warps before this one.
__device__ inline WarpListing of_earlier_warps(const WarpListing *of_warps) {
  constexpr unsigned warps = listing_threads / warp_size;
  __shared__ WarpListing parts[warps];
  const unsigned lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
  WarpListing sum{};
  const auto add = [&](WarpListing more) {
    sum = {sum.entries + more.entries, max(sum.end, more.end)};
  };
  const auto of_lanes = [&] { return WarpListing{warp_sum(sum.entries), warp_best(sum.end)}; };
#pragma unroll 8
  for (unsigned i = threadIdx.x; i < blockIdx.x * warps; i += listing_threads) add(of_warps[i]);
  sum = of_lanes();
  if (lane == 0) parts[warp] = sum;
  __syncthreads();
  sum = lane < warps ? parts[lane] : WarpListing{};
  if (lane < warp) add(of_warps[blockIdx.x * warps + lane]);
  return of_lanes();
}

template <class Entries, class Value>
__global__ void write_listed(Entries entries, const WarpListing *of_warps, Ordinals<Value> ordinals,
                             ValueCounts list) {
  const unsigned lane = threadIdx.x % warp_size;
  const WarpListing before = of_earlier_warps(of_warps);
  if (of_warps[grid_thread() / warp_size].entries == 0) return;
  uint32_t place = before.entries;
  size_t first = before.end;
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

// `of_warps` has room for most_listing_warps. If any entry is flawed, nothing is listed and
// `is_done` stays false.
template <class Entries, class Value>
cudaError_t list_entries(const ModeCall<Value> &call, const Entries &entries, WarpListing *of_warps,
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
