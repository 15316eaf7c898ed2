// Runs each form of instruction on the simulator, on edge and random operands, and prints a
// checksum of its results. With --gpu, it runs them on the GPU first, and any difference is a
// failure.
#include <bit>
#include <cmath>
#include <cstring>
#include <iostream>

#include "common/gpu/resources.h"
#include "common/random.h"
#include "simulator/simulator.h"
#include "tests/simulator/instruction_table.h"

using namespace cudalabs;

namespace {

using Words = std::vector<uint64_t>;
constexpr unsigned threads = 32 * form_threads;

struct Format {
  unsigned bits, fraction_bits;

  uint64_t sign() const { return uint64_t{1} << (bits - 1); }
  uint64_t infinity() const { return (sign() - 1) >> fraction_bits << fraction_bits; }
  uint64_t power_of_two(int64_t exponent) const {
    return ((infinity() >> fraction_bits) / 2 + exponent) << fraction_bits;
  }
};

Format format_of(Values values) {
  using enum Values;
  if (values == f16 || values == whole_f16) return {16, 10};
  if (values == bf16 || values == whole_bf16) return {16, 7};
  return values == f64 || values == whole_f64 ? Format{64, 52} : Format{32, 23};
}

uint64_t draw_integer(Random &random) {
  constexpr unsigned edges[] = {0, 1, 3, 4, 5, 6, 7, 8, 15, 16, 23, 24, 31, 32, 63};
  const uint64_t near_edge =
      (1ULL << edges[random.below(std::size(edges))]) + random.between(-1, 1);
  const uint64_t bits = random.next(), shift = random.below(64);
  const uint64_t kinds[] = {near_edge, near_edge, -near_edge, bits % 70, bits, bits >> shift};
  return kinds[random.below(std::size(kinds))];
}

uint64_t draw_real(Values values, Random &random) {
  const Format format = format_of(values);
  const uint64_t sign = random.below(2) * format.sign(), bits = random.next() % format.sign();
  const uint64_t unit = uint64_t{1} << format.fraction_bits, fraction = bits % unit;
  const uint64_t eighths = fraction >> (format.fraction_bits - 3) << (format.fraction_bits - 3);
  if (values > Values::moderate) return sign | format.power_of_two(random.below(3));
  if (values == Values::moderate)
    return sign | format.power_of_two(random.between(-4, 1)) | fraction;
  const uint64_t edges[] = {0,
                            unit,
                            format.power_of_two(0),
                            format.infinity(),
                            format.power_of_two(15),
                            format.power_of_two(31),
                            format.power_of_two(63),
                            format.power_of_two(-14)};
  const uint64_t edge = edges[random.below(std::size(edges))];
  const uint64_t scale = format.power_of_two(random.between(-3, 14));
  const uint64_t kinds[] = {edge,     edge - 1,         edge + 1,       bits,
                            fraction, scale | fraction, scale | eighths};
  return sign | kinds[random.below(std::size(kinds))] % format.sign();
}

Words inputs_for(Values values) {
  Random random(static_cast<int>(values));
  Words inputs(size_t{threads} * form_inputs);
  for (uint64_t &input : inputs) {
    if (values == Values::integers) input = draw_integer(random);
    for (unsigned at = 0; values != Values::integers && at < 64; at += format_of(values).bits)
      input |= draw_real(values, random) << at;
  }
  return inputs;
}

// PTX does not say which NaN a result is.
void make_nans_alike(Words &outputs, Format format) {
  for (uint64_t &output : outputs) {
    for (unsigned at = 0; at < 64; at += format.bits) {
      if ((output >> at) % format.sign() > format.infinity())
        output |= (2 * format.sign() - 1) << at;
    }
  }
}

Words results_of(const Form &form) {
  const Words inputs = inputs_for(form.inputs);
  Words outputs(size_t{threads} * form_outputs);
  const Memory in = device_memory(8 * inputs.size()), out = device_memory(8 * outputs.size());
  CHECK_CUDA(cudaMemcpy(in.get(), inputs.data(), 8 * inputs.size(), cudaMemcpyDefault));
  CHECK_CUDA(cudaMemset(out.get(), 0, 8 * outputs.size()));
  struct {
    void *in, *out;
  } pointers{in.get(), out.get()};
  void *arguments[] = {static_cast<void *>(&pointers.in), static_cast<void *>(&pointers.out)};
  CHECK_CUDA(cudaLaunchKernel(form.kernel, threads / form_threads, form_threads, arguments, 0, {}));
  const cudaError_t status =
      cudaMemcpy(outputs.data(), out.get(), 8 * outputs.size(), cudaMemcpyDefault);
  if (const Fault fault = sim::take_fault()) throw WrongResult(form.ptx, ": ", *fault);
  check_cuda(status, form.ptx);
  if (form.outputs != Values::integers) make_nans_alike(outputs, format_of(form.outputs));
  return outputs;
}

bool agrees(const Form &form, const Words &simulated, const Words &real) {
  const auto is_close = [&](uint64_t a, uint64_t b) {
    const float x = std::bit_cast<float>(uint32_t(a)), y = std::bit_cast<float>(uint32_t(b));
    return a == b || (form.is_approximate && std::abs(x - y) <= 2e-5 * std::max(1.0F, std::abs(y)));
  };
  const auto [is, should_be] = std::ranges::mismatch(simulated, real, is_close);
  if (is == simulated.end()) return true;
  const size_t at = is - simulated.begin();
  std::cerr << "DIFFERS " << form.ptx << std::hex << " output " << at % form_outputs << " is "
            << *is << ", and on the GPU " << *should_be << ", from";
  for (unsigned i = 0; i < 4; ++i)
    std::cerr << ' ' << inputs_for(form.inputs)[at / form_outputs * form_inputs + i];
  std::cerr << '\n';
  return false;
}

}  // namespace

int main(int argc, char ** /*argv*/) try {
  const std::vector<Form> forms = all_forms();
  std::vector<Words> on_gpu;
  if (argc > 1) {
    require_gpu();
    std::cout << "# Checksums of the results on an " << gpu_name()
              << ", by make test-instructions\n";
    std::ranges::transform(forms, std::back_inserter(on_gpu), results_of);
  }
  sim::start({});
  bool all_agree = true;
  for (size_t i = 0; i < forms.size(); ++i) {
    const Words results = results_of(forms[i]);
    if (argc > 1) all_agree &= agrees(forms[i], results, on_gpu[i]);
    uint64_t checksum = 0;
    for (const uint64_t word : argc > 1 ? on_gpu[i] : results)
      checksum = Random(checksum ^ word).next();
    if (forms[i].is_approximate) std::printf("~        %s\n", forms[i].ptx);
    if (!forms[i].is_approximate) std::printf("%08x %s\n", uint32_t(checksum), forms[i].ptx);
  }
  return all_agree ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 3;
}
