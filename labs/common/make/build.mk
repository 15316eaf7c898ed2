# What the programs and the library are made of.

# A lab's objects, by role. The slowest to compile come first, so that the cores end together.
classic = $(patsubst ./%,%,$(wildcard $(call home_of,$1)/$2))
library_objects = $(call objects_in,labs/$1/library) \
  $(call objects_of,$(call classic,$1,opt_*.cu) $(call classic,$1,ref_*.cpp))
lab_objects = $(call library_objects,$1) $(call objects_in,labs/$1/harness labs/$1/tool) \
  $(filter-out $(RUNGS_LEFT_OUT),$(call objects_in,labs/$1/ladder))
# From the second on, the histogram's rungs keep every bin in shared memory.
BINS := $(if $(HISTO),$(word 1,$(HISTO)) * $(word 2,$(HISTO)),1024)
RUNGS_LEFT_OUT := $(if $(shell [ $$(($(BINS))) -gt 8192 ] && echo yes), \
  $(call objects_of,$(wildcard labs/histogram/ladder/[2-9]_*.cu)))

COMMON_LIBRARY_OBJECTS := $(call objects_in,labs/common/gpu labs/common/cpu labs/common/numbers)
COMMON_OBJECTS := $(call objects_in,labs/common/io labs/common/harness) $(call objects_of,util.c) \
  $(COMMON_LIBRARY_OBJECTS) $(SIMULATOR_OBJECTS)

LIBRARY_OBJECTS := $(sort $(foreach lab,$(LABS),$(call library_objects,$(lab))) $(COMMON_LIBRARY_OBJECTS))
ALL_OBJECTS := $(sort $(foreach lab,$(LABS),$(call lab_objects,$(lab))) $(COMMON_OBJECTS))

all: $(BUILD)/libcudalabs.a
$(BUILD)/libcudalabs.a: $(LIBRARY_OBJECTS)
	$(call archive)

# A rung defines opt_X and its helpers, as a student's file does. To link a whole ladder into one
# program, each rung's are renamed: labs/mode/ladder/1_thrust.cu defines mode_1_thrust.
entry_of = $(basename $(notdir $(call classic,$1,opt_*.h)))
as_rung = -I$(call home_of,$1) $(foreach suffix,% %_workspace_bytes %_prepare, \
  -D$(subst %,$(call entry_of,$1),$(suffix))=$(subst %,$(call namespace_of,$1)_$(basename $(<F)),$(suffix)))

# `make run` needs only the harness, the reference, the kernel, the CPU path and the simulator. With
# its usual bins, the histogram's kernel and CPU path need no more of its library, unless
# that must stand in for the kernel.
cpu_entry_of = $(subst opt_,cpu_,$(call entry_of,$1))
matmul_CPU_TYPE := <Product>
mode_CPU_TYPE := <int32_t>
cpu_path_of = $(call files_in,labs/$1/library,$(call cpu_entry_of,$1).$2)
lesson_library = $(if $(and $(NVCC),$(filter histogram,$1$(HISTO))), \
  $(call objects_of,opt_2dhisto.cu ref_2dhisto.cpp $(call cpu_path_of,$1,cpp)) $(call objects_in,labs/common/cpu), \
  $(call library_objects,$1) $(COMMON_LIBRARY_OBJECTS))
lesson_flags = -DLAB=$1 '-DCPU_PATH=$(call cpu_entry_of,$1)$($1_CPU_TYPE)' \
  $(addprefix -include ,$(call cpu_path_of,$1,h) \
  $(wildcard $(addprefix labs/$1/harness/,cases.cpp cublas_floor.cpp)))

# Nothing in a test_harness.cpp is hot, and each compiles the same harness again.
$(BUILD)/%test_harness.cpp.o: private OPTIMIZE := $(OPTIMIZE:-O3=-O1)

define lab_rules
$(BUILD)/lesson/$1.o: labs/common/make/lesson.cpp $(FLAGS)
	$$(call compile,CXX,$$(CXX) $$(ALL_CXXFLAGS) $(call lesson_flags,$1))
$(BUILD)/lesson/$1: $(SIMULATOR_OBJECTS) $(call objects_in,labs/common/harness) $(BUILD)/lesson/$1.o \
    $(call objects_of,$(call classic,$1,test_harness.cpp) util.c) $(call lesson_library,$1)
	$$(call link,$$($1_LIBS))

$(BUILD)/labs/$1/ladder/%: private INCLUDES += $$(call as_rung,$1)

$(BUILD)/bin/$1: $(call lab_objects,$1) $(COMMON_OBJECTS) $(VIEW_OBJECTS) \
    $(call objects_of,$(call classic,$1,test_harness.cpp))
	$$(call link,$$($1_LIBS) $$(FILE_LIBS))

$(call program_of,$1): $(BUILD)/bin/$1 FORCE
	$$(call publish)
endef
$(foreach lab,$(LABS),$(eval $(call lab_rules,$(lab))))

# For tar: every source, and nothing that was built. This needs no git.
SOURCE_FILES := --exclude=__pycache__ $(addprefix --exclude=,$(filter labs/%,$(PUBLISHED))) \
  Makefile README.md pyproject.toml $(wildcard *.c *.cpp *.cu *.h .clang-* .*.toml .*.ini) .ci .gitignore docs labs tests

# The device code alone, to see whether another toolkit or another GPU takes it.
.PHONY: kernels
kernels: $(patsubst %.o,%.fatbin,$(filter %.cu.o,$(ALL_OBJECTS)))
$(BUILD)/%.cu.fatbin: %.cu FORCE
	$(call say,NVCC,$<)
	$(Q)$(NVCC) $(ALL_NVCCFLAGS) -fatbin $< -o $@
