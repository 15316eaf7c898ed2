// The functions for values in host memory: they run on the CPU, or through copies on the GPU.
#include "common/include/cudalabs/mode.h"

#include "common/gpu/host_call.h"
#include "mode/library/cpu/cpu_mode.h"
#include "mode/library/methods.h"

namespace cudalabs {

const char *mode::find_mode_flaw(const Numbers &values, const Shape &shape, ValueCounts modes) {
  if (const char *flaw = find_flaw(values, shape)) return flaw;
  if (shape.series() == 0) return nullptr;
  if (shape.series_length() == 0 || shape.series_length() > UINT32_MAX)
    return "a mode needs 1 to 2^32 - 1 values";
  const bool has_room = find_flaw({values.type, modes.values}, {1, {shape.series()}}) == nullptr &&
                        is_valid_array(modes.counts, shape.series());
  return has_room ? nullptr : "the result is null or misaligned";
}

const char *mode::find_listing_flaw(const Numbers &values, const Shape &shape,
                                    const MakeRoom &make_room) {
  if (const char *flaw = find_flaw(values, shape)) return flaw;
  if (shape.batch_axes != 0) return "a list of the distinct values is of the whole array";
  if (shape.size() > UINT32_MAX) return "there must be fewer than 2^32 values";
  return make_room ? nullptr : "there is no function to make room for the list";
}

Status host_array_mode(const Numbers &values, const Shape &shape, ValueCounts modes, Nans nans,
                       Where where) {
  if (const char *flaw = mode::find_mode_flaw(values, shape, modes))
    return {Status::bad_argument, flaw};
  const View view(values, shape);
  const auto on_gpu = [&] {
    const size_t series = shape.series(), word = number_bytes(values.type);
    const Shape staged{2, {series, shape.series_length()}, 1};
    const size_t bytes = gpu_array_mode_workspace_bytes({values.type}, staged);
    const Staging gpu({view.size() * word, series * word, series * sizeof(uint64_t), bytes});
    gpu.upload(gpu.part(0), view);
    check_cuda(
        gpu_array_mode({values.type, gpu.part(0)}, staged, {gpu.part(1), gpu.part<uint64_t>(2)},
                       nans, gpu.part(3), bytes, gpu.stream()),
        "finding the mode");
    gpu.download(modes.values, gpu.part(1), series * word);
    gpu.download(modes.counts, gpu.part(2), series * sizeof(uint64_t));
  };
  return run_on(where, [&] { mode::cpu_modes(view, modes, nans); }, on_gpu);
}

Status host_unique_counts(const Numbers &values, const Shape &shape, const MakeRoom &make_room,
                          Where where) {
  if (const char *flaw = mode::find_listing_flaw(values, shape, make_room))
    return {Status::bad_argument, flaw};
  const View view(values, shape);
  const auto checked_room = [&](size_t distinct) {
    const ValueCounts room = make_room(distinct);
    if (distinct > 0 && (room.values == nullptr || room.counts == nullptr)) throw std::bad_alloc();
    return room;
  };
  const auto on_gpu = [&] {
    const size_t word = number_bytes(values.type);
    const Shape staged{1, {view.size()}};
    const size_t bytes = gpu_unique_counts_workspace_bytes({values.type}, staged);
    const Staging gpu({view.size() * word, bytes});
    gpu.upload(gpu.part(0), view);
    size_t listed = 0;
    std::optional<Staging> list;
    const auto room_on_gpu = [&](size_t distinct) {
      list.emplace(std::vector{distinct * word, (listed = distinct) * sizeof(uint64_t)});
      return ValueCounts{list->part(0), list->part<uint64_t>(1)};
    };
    check_cuda(gpu_unique_counts({values.type, gpu.part(0)}, staged, room_on_gpu, gpu.part(1),
                                 bytes, gpu.stream()),
               "counting");
    const ValueCounts room = checked_room(listed);
    gpu.download(room.values, list->part(0), listed * word);
    gpu.download(room.counts, list->part(1), listed * sizeof(uint64_t));
  };
  return run_on(where, [&] { mode::cpu_unique_counts(view, checked_room); }, on_gpu);
}

Status host_mode(const int32_t *values, size_t size, Mode *mode, Where where) {
  return host_array_mode(numbers_at(values), {1, {size}}, mode::fields_of(mode), Nans::count,
                         where);
}

Status host_mode_i64(const int64_t *values, size_t size, ModeI64 *mode, Where where) {
  return host_array_mode(numbers_at(values), {1, {size}}, mode::fields_of(mode), Nans::count,
                         where);
}

}  // namespace cudalabs
