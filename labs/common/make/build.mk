# Compiles and links. Each configuration has its own folder under build/.

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: FORCE

sources_in = $(sort $(foreach folder,$1,$(wildcard $(folder:/=)/*.cpp $(folder:/=)/*.cu)))
objects_of = $(patsubst %,$(BUILD)/%.o,$(if $(NVCC),$1,$(filter-out %.cu,$1)))
lab_objects = $(call objects_of,$($1_SOURCES) $(call sources_in,labs/$1 $(wildcard labs/$1/*/)))

COMMON := $(BUILD)/libcommon.a
COMMON_OBJECTS := $(call objects_of,util.c $(call sources_in,$(wildcard labs/common/*/)))

# Rewritten only when the flags change, which then rebuilds everything.
FLAGS := $(BUILD)/flags
flags_now := $(filter-out -Werror all-warnings,$(CC) $(CXX) $(NVCC) $(ALL_CFLAGS) $(ALL_CXXFLAGS) \
  $(ALL_NVCCFLAGS) $(ALL_LDFLAGS))
$(FLAGS): FORCE
	@mkdir -p $(@D)
	@echo '$(subst ',,$(flags_now))' | cmp -s - $@ || echo '$(subst ',,$(flags_now))' > $@

define compile
$(call say,$1,$<)
@mkdir -p $(@D)
$(Q)$2 -MMD -MP -MF $(@:.o=.d) -c $< -o $@
endef

define link
$(call say,LINK,$@)
@mkdir -p $(@D)
$(Q)$(CXX) $(ALL_LDFLAGS) $(filter %.o,$^) $(COMMON) $1 $(IMAGE_LIBS) $(CUDA_LIBS) $(LDLIBS) -o $@
endef

# A reference is the yardstick, so it gets ordinary optimization and no more.
is_reference = $(filter ref_%,$(notdir $<))

$(BUILD)/%.c.o: %.c $(FLAGS)
	$(call compile,CC,$(CC) $(ALL_CFLAGS))

$(BUILD)/%.cpp.o: %.cpp $(FLAGS)
	$(call compile,CXX,$(CXX) $(if $(is_reference),$(ALL_CXXFLAGS:-O3=-O2),$(ALL_CXXFLAGS)))

$(BUILD)/%.cu.o: %.cu $(FLAGS)
	$(call compile,NVCC,$(NVCC) $(ALL_NVCCFLAGS))

$(COMMON): $(COMMON_OBJECTS)
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

# For programs of your own. Members are appended, since several labs have files of the same name.
without_main = $(filter-out %/test_harness.cpp.o,$1)
LAB_OBJECTS := $(call without_main,$(foreach lab,$(LABS),$(call lab_objects,$(lab))))
all: $(BUILD)/libcudalabs.a
$(BUILD)/libcudalabs.a: $(LAB_OBJECTS) $(COMMON_OBJECTS)
	$(call say,AR,$@)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

# The program in the lab's folder is a copy of the one from the configuration last asked for.
define lab_rules
$(BUILD)/bin/$1: $(call lab_objects,$1) $(COMMON)
	$$(call link,$$($1_LIBS))

$(call program_of,$1): $(BUILD)/bin/$1 FORCE
	$(Q)cmp -s $$< $$@ || { rm -f $$@ && cp $$< $$@; }
endef
$(foreach lab,$(LABS),$(eval $(call lab_rules,$(lab))))

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
