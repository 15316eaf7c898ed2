# Builds and runs the tests.

.PHONY: test test-all test-grader test-slurm fuzz sweep soak

# Where GoogleTest is not installed, the distribution's package is unpacked here, without root.
GTEST := build/googletest
GTEST_FLAGS := -isystem $(GTEST)/usr/include
GTEST_LIBS := -L$(GTEST)/usr/lib/$(shell $(CXX) -print-multiarch) -lgtest_main -lgtest

$(GTEST)/ready:
	@mkdir -p $(@D)
	$(Q)echo '#include <gtest/gtest.h>' | $(CXX) $(CPPFLAGS) -std=c++20 -E -x c++ - >/dev/null 2>&1 || \
	  (cd $(@D) && apt-get download libgtest-dev && dpkg -x libgtest-dev*.deb .) || \
	  { echo 'The tests need GoogleTest. Install libgtest-dev (Debian, Ubuntu), gtest-devel' \
	    '(Fedora, RHEL) or gtest (conda-forge).' >&2; exit 1; }
	@touch $@

TEST_OBJECTS := $(call objects_in,tests/unit)
$(TEST_OBJECTS): private ALL_CXXFLAGS += $(GTEST_FLAGS) -O0
$(TEST_OBJECTS): | $(GTEST)/ready

$(BUILD)/bin/unit_tests: $(TEST_OBJECTS) $(ALL_OBJECTS)
	$(call link,$(GTEST_LIBS) $(FILE_LIBS) $(foreach lab,$(LABS),$($(lab)_LIBS)))

# The real harness, with deliberately wrong variants and a CUDA runtime that works on host memory.
# Their definitions come first, and so replace the real ones.
$(BUILD)/bin/wrong_histogram: $(call objects_of,tests/wrong_variants.cpp tests/fake_cuda.cpp) \
    $(call lab_objects,histogram) $(COMMON_OBJECTS) $(call objects_of,test_harness.cpp)
	$(call link,-Wl$(comma)--allow-multiple-definition $(FILE_LIBS))

# The other labs' programs on that runtime, with the reference in the kernel's place.
FAKE_PROGRAMS := $(patsubst %,$(BUILD)/bin/fake_%,$(filter-out histogram,$(LABS)))
$(FAKE_PROGRAMS): $(BUILD)/bin/fake_%: $(call objects_of,tests/fake_entry_points.cpp tests/fake_cuda.cpp) \
    $(ALL_OBJECTS) $(BUILD)/labs/%/test_harness.cpp.o
	$(call link,-Wl$(comma)--allow-multiple-definition $(CUBLAS) $(FILE_LIBS))

include tests/simulator/tests.mk

# libFuzzer on the parsers that we wrote. It needs clang.
FUZZ_CXX ?= $(firstword $(shell command -v clang++-22) clang++)
FUZZ_SECONDS ?= 60
FUZZ_FLAGS := -std=c++20 -O1 -g -Ilabs -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS
build/fuzz/readers: tests/fuzz/readers.cpp $(filter-out labs/common/io/stream/chunk_% %/file_options.cpp, \
    $(call files_in,labs/common/io,*.*))
	$(call say,FUZZ,$@)
	@mkdir -p $(@D)/corpus
	$(Q)$(FUZZ_CXX) $(FUZZ_FLAGS) $(filter -DHAVE_ZLIB,$(INCLUDES)) $(filter %.cpp,$^) $(filter -lz,$(FILE_LIBS)) -o $@

# It starts from each form of instruction, and from a few whole kernels.
build/fuzz/ptx: tests/fuzz/ptx.cpp $(foreach layer,ptx program machine instructions checks, \
    $(call files_in,labs/simulator/$(layer),*.*)) \
    $(wildcard tests/simulator/*.py)
	$(call say,FUZZ,$@)
	$(Q)$(PYTHON) -B tests/simulator/write_instruction_table.py --seeds $@-corpus
	$(Q)for rung in $(if $(NVCC),$(wildcard labs/histogram/ladder/[12]*.cu)); do \
	  $(NVCC) -I. -lineinfo -ptx $$rung -o $@-corpus/$$(basename $$rung).ptx; done
	$(Q)printf '#include "%s"\n' $(filter %.cpp,$^) | $(FUZZ_CXX) $(FUZZ_FLAGS) -I. -x c++ - -o $@

fuzz: build/fuzz/readers build/fuzz/ptx
	build/fuzz/ptx -max_total_time=$(FUZZ_SECONDS) -max_len=8000 -timeout=10 \
	  -artifact_prefix=build/fuzz/ build/fuzz/ptx-corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=400 -timeout=10 -close_fd_mask=2 \
	  -dict=tests/fuzz/readers.dict -artifact_prefix=build/fuzz/ build/fuzz/corpus

# The tests run make too, so they are told what this build is for.
test: all $(BUILD)/lesson/histogram $(BUILD)/bin/unit_tests $(BUILD)/bin/wrong_histogram $(if $(NVCC),$(FAKE_PROGRAMS)) \
    $(SIMULATOR_TESTS) $(if $(filter build/release,$(BUILD)),$(histogram_KIT)) $(if $(SANITIZE),,$(BUILD)/site)
	$(Q)rm -rf $(BUILD)/test_kits && ARCH='$(TARGETS)' $(PYTHON) -B tests/run_tests.py $(BUILD)/bin '$(ONLY)' $(LABS)

test-all: export CUDALABS_SLOW = 1
test-all: test

test-grader: all
	$(Q)ARCH='$(TARGETS)' $(PYTHON) -B tests/grading/on_gpu.py --verbose $(ARGS)

test-slurm: kit
	$(Q)ARCH='$(TARGETS)' tests/grading/with_slurm.sh $(PYTHON) -B tests/grading/on_slurm.py --verbose

$(BUILD)/bin/sweep: $(call objects_in,tests/sweep) $(ALL_OBJECTS)
	$(call link,$(CUBLAS) $(FILE_LIBS))

$(BUILD)/bin/soak: $(call objects_of,tests/soak/soak.cpp) $(ALL_OBJECTS)
	$(call link,$(CUBLAS) $(FILE_LIBS))

$(BUILD)/peers.so: $(call objects_of,tests/peers/calls.cpp) $(BUILD)/libcudalabs.a
	$(call link,-shared -Wl$(comma)--exclude-libs$(comma)ALL)

# Both halves run, even if the first finds a flaw. ARGS names subjects of the first alone.
sweep: $(BUILD)/bin/sweep $(if $(NVCC),$(BUILD)/peers.so $(BUILD)/site)
	$< $(ARGS); status=$$?; \
	  $(if $(ARGS),,PYTHONPATH=$(BUILD)/site $(PYTHON) -B tests/peers/sweep.py $(BUILD)/peers.so &&) exit $$status

soak: $(BUILD)/bin/soak
	$< $(ARGS)
