// With CUDALABS_BACKEND=sim, the tests that need a GPU run on the simulator, and fail at its
// faults.
#include "common/harness/machine.h"
#include "tests/unit/support.h"

namespace cudalabs {
namespace {

class OnSimulator : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo & /*test*/) override {
    if (const Fault fault = sim::take_fault()) ADD_FAILURE() << *fault;
  }
};

const bool is_simulated = [] {
  const char *backend = std::getenv("CUDALABS_BACKEND");
  if (backend == nullptr || backend != std::string("sim")) return false;
  sim::start({});
  testing::UnitTest::GetInstance()->listeners().Append(new OnSimulator);
  return true;
}();

using HarnessKernels = GpuTest;

TEST_F(HarnessKernels, TheNeighbourEndsByItself) {
  EXPECT_EQ(occupy_sms(nullptr), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess) << (is_simulated ? "on the simulator" : "");
}

}  // namespace
}  // namespace cudalabs
