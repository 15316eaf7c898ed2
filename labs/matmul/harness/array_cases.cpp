#include "matmul/harness/array_cases.h"

#include <memory>

#include "common/gpu/cuda_only.h"
#include "common/harness/machine.h"
#include "common/harness/variant_table.h"
#include "matmul/harness/lab.h"
#include "matmul/library/cpu/cpu_matmul.h"
#include "matmul/library/methods.h"

namespace cudalabs::matmul {
namespace {

// Multiplies each matrix of the stack by digits, whatever its shape. Without Hopper, that is by
// mma.
cudaError_t by_digits(const ArrayProduct &product, bool prefers_wgmma, void *workspace,
                      cudaStream_t stream) {
  const StackedProduct all(product);
  cudaError_t status = cudaSuccess;
  for (size_t i = 0; i < all.stack.size() && status == cudaSuccess; ++i) {
    const AnyProduct one = all.stack.product(all.first, i);
    status = with_word(one, [&]<class Word>(Word) {
      return prefers_wgmma && CUDA_ONLY(has_wgmma)()
                 ? CUDA_ONLY(multiply_with_wgmma<Word>)(one, workspace, stream, nullptr)
                 : CUDA_ONLY(multiply_with_mma<Word>)(one, workspace, stream);
    });
  }
  return status;
}

Variants array_variants(const ArraySpec &spec, const Operands &operands) {
  const auto on_cpu = [&](const char *name, void (*multiply)(const ArrayProduct &)) {
    return Variant{name, Backend::cpu,
                   [=](const Call &call) { return multiply(spec.product_of(call)), cudaSuccess; }};
  };
  const auto digits = [&](const char *name, bool prefers_wgmma) {
    return Variant{
        name, Backend::cuda,
        [=](const Call &call) {
          return by_digits(spec.product_of(call), prefers_wgmma, call.workspace, call.stream);
        },
        [=](const Sizes &) {
          return CUDA_ONLY(digit_bytes)(StackedProduct(spec.product_of({})).first, wgmma_tile, 0);
        }};
  };
  const auto run = [=](const Call &call) {
    return gpu_array_matmul(spec.product_of(call), call.workspace, call.workspace_bytes,
                            call.stream);
  };
  const auto move = [output = operands.output_bytes](const Call &call) {
    for (const int i : {0, 1}) {
      const size_t size = call.input_bytes[i];
      if (const cudaError_t status =
              read_floor(call.inputs[i], 1, size, size, call.output, call.stream))
        return status;
    }
    return cudaMemsetAsync(call.output, 0, output, call.stream);
  };
  // Its operands are any bytes of the right size, which it takes from the inputs.
  const auto int8_product = [=](const Call &call) {
    const auto bytes = [&](int i) {
      return static_cast<const int8_t *>(call.inputs[spec.is_gram ? 0 : i]);
    };
    return cublas_int8(bytes(0), bytes(1), static_cast<int32_t *>(call.workspace),
                       floor_side(spec.m), floor_side(spec.n), floor_side(spec.k), call.stream);
  };
  return {on_cpu("ref", ref_array_matmul),
          on_cpu("cpu", [](const ArrayProduct &product) { cpu_multiply(StackedProduct(product)); }),
          {"opt", Backend::cuda, run,
           [=](const Sizes &) { return gpu_array_matmul_workspace_bytes(spec.product_of({})); }},
          digits("opt-mma", false),
          digits("opt-wgmma", true),
          {.name = "move", .run = move, .is_floor = true},
          {.name = floor_name,
           .run = int8_product,
           .workspace_bytes = [=](const Sizes &) { return spec.m * spec.n * sizeof(int32_t); },
           .is_floor = true}};
}

DrawNumber values_of(const FactorSpec &factor) {
  const unsigned shift = 64 - std::min<unsigned>(factor.bits, 8 * number_bytes(factor.type));
  return [shift, has_sign = !is_unsigned(factor.type)](Random &random, size_t) -> long double {
    if (has_sign) return static_cast<int64_t>(random.next()) >> shift;
    return random.next() >> shift;
  };
}

}  // namespace

// For a large product, the CPU path gives the expected answer. `check` compares it with the
// reference.
Problem array_problem(const ArraySpec &spec, Random &random) {
  struct Data {
    std::vector<std::byte> a, b, gold;
  };
  const auto data = std::make_shared<Data>(Data{spec.of_a().drawn(values_of(spec.a), random)});
  if (!spec.is_gram) data->b = spec.of_b().drawn(values_of(spec.b), random);
  const size_t elements = spec.stack.size() * spec.m * spec.n;
  data->gold.resize(elements * number_bytes(spec.c_type));
  const ArrayProduct on_host =
      spec.product_of({.inputs = {data->a.data(), data->b.data()}, .output = data->gold.data()});
  elements *spec.k > 1 << 22 ? cpu_multiply(StackedProduct(on_host)) : ref_array_matmul(on_host);

  Problem problem{{{data->a, data->b}, {}, data->gold.size()}, 2 * elements * spec.k};
  problem.find_fault = [data, type = spec.c_type](Bytes output) {
    return with_bits(type, [&]<class Bits>(const Bits *) {
      return first_difference("element", view_as<Bits>(output), view_as<Bits>(data->gold));
    });
  };
  problem.with_other_data = std::bind_front(array_problem, spec);
  problem.misalignments[0] = spec.k % 2 * number_bytes(spec.a.type);
  problem.variant_for = namesakes_in(array_variants(spec, problem.operands));
  return problem;
}

ArraySpec random_array_spec(Random &random) {
  const auto side = [&] {
    return size_t{1} + random.below(std::array{2, 9, 40, 150}[random.below(4)]);
  };
  const auto any_type = [&] { return random_type(random, NumberType::i64); };
  ArraySpec spec{side(), side(), side(), {any_type()}, {any_type()}, any_type()};
  if (spec.m * spec.n < 300 && random.below(2) == 0) spec.k += random.below(5000);
  if (random.below(2) == 0) spec.c_type = spec.a.type = spec.b.type;
  for (size_t most = 1'000'000 / (spec.m * spec.n * spec.k);
       most > 1 && spec.stack.axes < 2 && random.below(2) == 0;)
    most /= spec.stack.lengths[spec.stack.axes++] = 1 + random.below(std::min<size_t>(most, 6));
  if (random.below(4) != 0)
    spec.a.strides = random_strides(stacked(spec.stack, spec.m, spec.k), random);
  if (random.below(4) != 0)
    spec.b.strides = random_strides(stacked(spec.stack, spec.k, spec.n), random);
  for (FactorSpec *factor : {&spec.a, &spec.b}) factor->bits = 1 + random.below(100);
  return spec;
}

std::vector<Case> array_cases() {
  using enum NumberType;
  const auto gram = [](size_t m, size_t k, NumberType type, unsigned bits, NumberType c_type) {
    const FactorSpec transposed{type, Strides{1, static_cast<ptrdiff_t>(k)}};
    return ArraySpec{m, m, k, {type, {}, bits}, transposed, c_type, {}, /*is_gram=*/true};
  };
  std::vector<Case> cases;
  const auto add = [&](Size size, const char *floor,
                       const std::vector<std::pair<const char *, ArraySpec>> &specs) {
    for (const auto &[name, spec] : specs) {
      cases.push_back({name, size, std::bind_front(array_problem, spec)});
      if (floor != nullptr) cases.back().bench_variants = {"opt", floor};
    }
  };
  add(Size::quick, nullptr,
      {{"bytes-to-int32", {33, 20, 70, {i8}, {u8, Strides{1, 70}}, i32}},
       {"wrapping-shorts", {17, 35, 9, {i16, Strides{-1, 19}}, {i64}, u16}},
       {"narrow-long-k", {2, 3, 2100, {u8}, {i8}, i8}},
       {"transposed-vector", {70, 1, 40, {i32, Strides{1, 70}}, {i32}, i32}},
       {"gram", gram(19, 130, i32, 12, i64)},
       {"broadcast-stack", {9, 10, 33, {i32, Strides{297, 0, 33, 1}}, {u32}, u32, {2, {2, 3}}}},
       {"outer-products", {19, 7, 1, {i8}, {u16}, i16, {1, {9}}}},
       {"tiny-stack", {3, 3, 3, {i64}, {i16}, i64, {1, {50}}}}});
  add(Size::full, nullptr,
      {{"points-by-transpose", {200'000, 3, 3, {i32}, {i16, Strides{1, 3}}, i32}},
       {"stack-of-large", {1030, 1040, 1050, {i8}, {i8}, i32, {1, {2}}}},
       {"transposed-residues", {1537, 1600, 1601, {u64, Strides{1, 1537}}, {i32}, i64}}});
  for (int i = 1; i <= 60; ++i)
    cases.push_back({concat("arrays-", i), Size::full, random_array_problem});
  add(Size::timed, floor_name,
      {{"4096-int8", {4096, 4096, 4096, {i8}, {i8}, i8}},
       {"int16", {3000, 700, 5000, {i16}, {i16}, i16}},
       {"gram-bytes", gram(2000, 50'000, i32, 8, i32)}});
  add(Size::timed, "move", {{"stack-of-128", {128, 128, 128, {i32}, {i32}, i32, {1, {2048}}}}});
  return cases;
}

}  // namespace cudalabs::matmul
