// The one-call forms for host data, on each backend, through the labs' own random problems.
#include <sys/mman.h>

#include "charcount/harness/lab.h"
#include "common/cpu/parts.h"
#include "common/include/cudalabs/charcount.h"
#include "common/include/cudalabs/general_histogram.h"
#include "common/include/cudalabs/matmul.h"
#include "common/include/cudalabs/mode.h"
#include "common/include/cudalabs/search.h"
#include "histogram/harness/array_problem.h"
#include "matmul/harness/array_cases.h"
#include "matmul/harness/extra_cases.h"
#include "matmul/harness/lab.h"
#include "mode/harness/array_cases.h"
#include "mode/harness/int64_cases.h"
#include "mode/harness/lab.h"
#include "search/harness/lab.h"
#include "support.h"

#include "common/harness/trial.h"

namespace cudalabs {
namespace {

class HostForm : public testing::TestWithParam<Where> {
 protected:
  void SetUp() override {
    if (GetParam() == Where::gpu && why_no_gpu()) GTEST_SKIP() << *why_no_gpu();
  }

  static void expect_right(const Maker &make, const std::function<Status(const Call &)> &solve,
                           int problems = 12) {
    const auto run = [&](const Call &call) {
      const Status status = solve(call);
      EXPECT_TRUE(status.ok()) << status.message;
      return cudaSuccess;
    };
    const Variant variant{"host", Backend::cpu, run};
    for (int seed = 0; seed < problems; ++seed) {
      Random random(seed);
      const auto problem = make(random);
      Trial trial(variant, problem);
      trial.call();
      EXPECT_EQ(trial.find_fault(), std::nullopt) << "seed " << seed;
    }
  }

  template <class Spec>
  static void expect_right_by_spec(Spec (*draw)(Random &), const auto &solve) {
    std::optional<Spec> spec;
    expect_right([&](Random &random) { return array_problem(spec.emplace(draw(random)), random); },
                 [&](const Call &call) { return solve(*spec, call); });
  }
};

INSTANTIATE_TEST_SUITE_P(On, HostForm, testing::Values(Where::best, Where::gpu));

TEST_P(HostForm, Histogram) {
  expect_right_by_spec(histogram::random_short_spec, [](const auto &spec, const Call &call) {
    const auto [samples, binning, counts] = spec.short_form_of(call);
    return host_histogram(samples, binning, counts, GetParam());
  });
}

TEST_P(HostForm, ArrayHistogram) {
  expect_right_by_spec(histogram::random_array_spec, [](const auto &spec, const Call &call) {
    return host_array_histogram(spec.arrays_of(call), spec.totals_at(call.output), GetParam());
  });
}

TEST_P(HostForm, ArrayProduct) {
  expect_right_by_spec(matmul::random_array_spec, [](const auto &spec, const Call &call) {
    return host_array_matmul(spec.product_of(call), GetParam());
  });
}

TEST_P(HostForm, ArrayModeAndUniqueCounts) {
  expect_right_by_spec(mode::random_array_spec, [](const auto &spec, const Call &call) {
    const Numbers values = spec.input_of(call);
    return spec.most_listed != 0
               ? host_unique_counts(values, spec.shape, spec.room_in(call), GetParam())
               : host_array_mode(values, spec.shape, spec.output_of(call), spec.nans, GetParam());
  });
}

TEST_P(HostForm, HistogramOfIntegersInARange) {
  using namespace histogram;
  const uint8_t bytes[] = {0, 1, 100, 200, 255}, ids[] = {0, 0, 1, 1, 2};
  std::vector<uint64_t> bins(4);
  const Samples samples{SampleType::u8, bytes, nullptr, 5};
  ASSERT_TRUE(host_histogram(samples, {{4, 0, 256}}, {bins.data()}, GetParam()).ok());
  EXPECT_EQ(bins, (std::vector<uint64_t>{2, 1, 0, 2}));
  EXPECT_NE(find_flaw(samples, {{4, 0, 256}}, {bins.data()}), nullptr);

  // The rows are still IDs, so the last pair is in no bin.
  const Samples pairs{SampleType::u8, ids, bytes, 5};
  ASSERT_TRUE(host_histogram(pairs, {{2, 0, 256}, {2}}, {bins.data()}, GetParam()).ok());
  EXPECT_EQ(bins, (std::vector<uint64_t>{2, 0, 1, 1}));
}

TEST_P(HostForm, Charcount) {
  expect_right(charcount::handout_lab().random_problem, [](const Call &call) {
    return host_charcount(static_cast<const uint8_t *>(call.inputs[0]), call.sizes[0],
                          static_cast<uint64_t *>(call.output), GetParam());
  });
}

TEST_P(HostForm, Search) {
  expect_right(search::handout_lab().random_problem,
               [](const Call &call) { return search::call_search(host_search, call, GetParam()); });
}

TEST_P(HostForm, Matmul) {
  expect_right(matmul::handout_lab().random_problem,
               [](const Call &call) { return host_matmul(matmul::product_of(call), GetParam()); });
}

TEST_P(HostForm, Mode) {
  expect_right(mode::handout_lab().random_problem, [](const Call &call) {
    return host_mode(static_cast<const int32_t *>(call.inputs[0]), call.sizes[0],
                     static_cast<Mode *>(call.output), GetParam());
  });
}

TEST_P(HostForm, MatmulOfInt64) {
  expect_right(
      matmul::random_int64_problem,
      [](const Call &call) {
        return host_matmul_i64(matmul::product_of<ProductI64>(call), GetParam());
      },
      /*problems=*/4);
}

TEST_P(HostForm, ModeOfInt64) {
  const auto make = [](Random &random) {
    const Arguments narrow = mode::arguments_of(mode::close_counts(9'000, random));
    return mode::widened_at_random(problem_of(mode::rules(), narrow), random);
  };
  expect_right(make, [](const Call &call) {
    return host_mode_i64(static_cast<const int64_t *>(call.inputs[0]), call.sizes[0],
                         static_cast<ModeI64 *>(call.output), GetParam());
  });
}

TEST_P(HostForm, TakesEmptyInput) {
  uint64_t counts[256] = {7};
  EXPECT_TRUE(host_charcount(nullptr, 0, counts, GetParam()).ok());
  EXPECT_EQ(counts[0], 0);
  counts[0] = counts[1] = 7;
  EXPECT_TRUE(host_histogram({}, {}, {.exact = counts}, GetParam()).ok());
  const uint8_t letter = 'a';
  EXPECT_TRUE(host_search(nullptr, 0, {&letter, 1}, {nullptr, 0, counts + 1}, GetParam()).ok());
  int32_t c = 7;
  EXPECT_TRUE(host_matmul({1, 1, 0, nullptr, 0, nullptr, 1, &c, 1}, GetParam()).ok());
  EXPECT_EQ(counts[0] + counts[1] + c, 0);
}

TEST_P(HostForm, NamesABadArgument) {
  const auto expect_refusal = [](const Status &status, const char *words) {
    EXPECT_EQ(status.code, Status::bad_argument);
    EXPECT_NE(status.message.find(words), std::string::npos) << status.message;
  };
  const Where where = GetParam();
  uint64_t counts[256];
  const uint8_t byte = 0;
  int32_t word = 0;
  Mode mode{};
  expect_refusal(host_histogram({.width = 1}, {}, {.exact = counts}, where), "null");
  expect_refusal(host_histogram({}, {{1 << 25}}, {.exact = counts}, where), "2^24");
  expect_refusal(host_histogram({.values = &word, .width = 1UL << 32, .height = 1UL << 32}, {},
                                {.exact = counts}, where),
                 "500 GiB");
  expect_refusal(
      host_histogram({histogram::SampleType{99}, &word, nullptr, 1}, {}, {.exact = counts}, where),
      "SampleType");
  expect_refusal(host_charcount(nullptr, 1, counts, where), "null");
  expect_refusal(host_charcount(&byte, SIZE_MAX, counts, where), "500 GiB");
  expect_refusal(host_search(&byte, 1, {&byte, 0}, {nullptr, 0, counts}, where), "keyword");
  expect_refusal(host_search(&byte, 1, {&byte, 1}, {nullptr, 1, counts}, where), "offsets");
  expect_refusal(host_matmul({1, 1, 2, &word, 1, &word, 1, &word, 1}, where), "leading");
  expect_refusal(host_mode(&word, 0, &mode, where), "1 to");
  expect_refusal(host_mode(&word, 1, nullptr, where), "null");
  int64_t wide = 0;
  expect_refusal(host_matmul_i64({1, 1, 2, &wide, 1, &wide, 1, &wide, 1}, where), "leading");
  expect_refusal(host_mode_i64(&wide, 1, nullptr, where), "null");
  const Numbers one = numbers_at(&wide), real{NumberType::f32, &word};
  expect_refusal(host_array_mode(one, {9}, {&wide, counts}, Nans::count, where), "axes");
  expect_refusal(host_array_mode({one.type, &wide, Strides{1L << 40}}, {1, {2}}, {&wide, counts},
                                 Nans::count, where),
                 "500 GiB");
  expect_refusal(host_array_matmul({1, 1, 1, one, real, NumberType::i32, counts}, where),
                 "integers");
}

TEST(HostFormWithoutGpu, SaysSo) {
  if (!why_no_gpu()) GTEST_SKIP() << "there is a GPU";
  uint64_t counts[256];
  EXPECT_EQ(host_charcount(nullptr, 0, counts, Where::gpu).code, Status::no_gpu);
}

using HostFormOnGpu = GpuTest;

TEST_F(HostFormOnGpu, SaysHowMuchMemoryWasNeeded) {
  constexpr size_t size = size_t{499} << 30;
  void *text = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (text == MAP_FAILED) GTEST_SKIP() << "no room for the addresses";
  uint64_t counts[256];
  const Status status = host_charcount(static_cast<uint8_t *>(text), size, counts, Where::gpu);
  EXPECT_EQ(status.code, Status::out_of_memory);
  EXPECT_NE(status.message.find(concat(size + 2048 + 2304, " bytes were needed")),
            std::string::npos)
      << status.message;
  EXPECT_TRUE(host_charcount(static_cast<uint8_t *>(text), 9, counts, Where::gpu).ok());
  munmap(text, size);
}

TEST(ThreadsWithoutGpu, PassOnAnException) {
  const auto work = [](size_t part) {
    if (part == 1) throw std::bad_alloc();
  };
  EXPECT_THROW(on_threads(3, work), std::bad_alloc);
}

}  // namespace
}  // namespace cudalabs
