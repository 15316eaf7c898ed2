// The public functions for many keywords. `search check` has the awkward inputs.
#include "common/include/cudalabs/search.h"
#include "support.h"

namespace cudalabs {
namespace {

const uint8_t ushers[] = {'u', 'S', 'h', 'e', 'r', 's'};

KeywordSet pronouns() {
  const std::string_view words[] = {"hers", "she", "he", "SHE", "it"};
  KeywordSet set;
  EXPECT_TRUE(set.compile(words, std::size(words), /*ignore_case=*/true).ok());
  return set;
}

TEST(ManyKeywords, AreFoundInHostData) {
  const KeywordSet set = pronouns();
  EXPECT_FALSE(set.is_repeat(1));
  EXPECT_TRUE(set.is_repeat(3));
  for (const Where where : {Where::cpu, why_no_gpu() ? Where::best : Where::gpu}) {
    std::vector<uint64_t> offsets(4, 9), counts(set.size(), 9);
    std::vector<uint32_t> keywords(4, 9);
    uint64_t total = 9;
    const KeywordMatches matches{offsets.data(), keywords.data(), 4, &total, counts.data()};
    ASSERT_TRUE(host_search_many(ushers, sizeof ushers, set, matches, where).ok());
    EXPECT_EQ(total, 3);
    EXPECT_EQ(offsets, (std::vector<uint64_t>{1, 2, 2, 9}));
    EXPECT_EQ(keywords, (std::vector<uint32_t>{1, 0, 2, 9}));
    EXPECT_EQ(counts, (std::vector<uint64_t>{1, 1, 1, 0, 0}));
    ASSERT_TRUE(host_search_many(nullptr, 0, set, {nullptr, nullptr, 0, &total}, where).ok());
    EXPECT_EQ(total, 0);
  }
}

TEST(ManyKeywords, RefuseBadArguments) {
  KeywordSet set = pronouns();
  const std::vector<std::string_view> letters(KeywordSet::max_keywords + 1, "a"), gap = {"a", ""};
  EXPECT_EQ(set.compile(letters.data(), letters.size()).code, Status::bad_argument);
  EXPECT_EQ(set.compile(nullptr, 0).code, Status::bad_argument);
  EXPECT_NE(set.compile(gap.data(), gap.size()).message.find("index 1"), std::string::npos);
  EXPECT_EQ(set.size(), 5);

  uint64_t word = 0;
  EXPECT_EQ(host_search_many(ushers, 1, {}, {nullptr, nullptr, 0, &word}).code,
            Status::bad_argument);
  EXPECT_EQ(host_search_many(ushers, 1, set, {&word, nullptr, 1, &word}).code,
            Status::bad_argument);
}

using ManyKeywordsOnGpu = GpuTest;

TEST_F(ManyKeywordsOnGpu, NeedTheSetAndTheWholeWorkspace) {
  const KeywordSet set = pronouns();
  const DeviceArray copy{set.bytes()}, total{sizeof(uint64_t)};
  const DeviceArray workspace{gpu_search_many_workspace_bytes(0, set)};
  CHECK_CUDA(cudaMemcpy(copy.data(), set.data(), set.bytes(), cudaMemcpyDefault));
  const auto search = [&](const void *on_device, size_t bytes) {
    return gpu_search_many(nullptr, 0, set, on_device,
                           {nullptr, nullptr, 0, total.data<uint64_t>()}, workspace.data(), bytes,
                           nullptr);
  };
  EXPECT_EQ(search(nullptr, workspace.size()), cudaErrorInvalidValue);
  EXPECT_EQ(search(copy.data() + 4, workspace.size()), cudaErrorInvalidValue);
  EXPECT_EQ(search(copy.data(), workspace.size() - 1), cudaErrorInvalidValue);
  ASSERT_EQ(search(copy.data(), workspace.size()), cudaSuccess);
  EXPECT_EQ(download<uint64_t>(total)[0], 0);
}

}  // namespace
}  // namespace cudalabs
