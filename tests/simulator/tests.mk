# The programs that test the simulator.

.PHONY: test-instructions test-counts bench-sim
SIMULATOR_TESTS := $(if $(NVCC),$(addprefix $(BUILD)/bin/,instructions simulator_programs \
  simulator_programs_debug alone litmus litmus_debug))

# Only PTX, which a GPU's driver compiles when it has to.
ONLY_PTX := --no-compress -gencode arch=compute_80,code=compute_80
$(BUILD)/instruction_table.cu: tests/simulator/instruction_forms.py tests/simulator/write_instruction_table.py
	$(Q)mkdir -p $(@D) && $(PYTHON) -B tests/simulator/write_instruction_table.py > $@
$(call objects_of,$(BUILD)/instruction_table.cu): private GENCODE := $(ONLY_PTX)
$(call objects_of,$(BUILD)/instruction_table.cu): private SIMULATED :=
$(BUILD)/bin/instructions: $(call objects_of,$(BUILD)/instruction_table.cu tests/simulator/instructions.cpp) \
    $(SIMULATOR_OBJECTS)
	$(call link)

# The same programs twice, the second time as `make dbg=1` compiles a kernel.
SMALL_PROGRAMS := $(wildcard tests/simulator/programs/*.cu)
$(call objects_of,$(SMALL_PROGRAMS)): private GENCODE := $(ONLY_PTX)
$(call objects_of,$(SMALL_PROGRAMS)): private SIMULATED := compute_75
$(BUILD)/%.debug.o: private GENCODE := $(ONLY_PTX)
$(BUILD)/%.debug.o: private DEBUG := 1
$(BUILD)/%.debug.o: % $(FLAGS)-nvcc
	$(call compile,NVCC,$(NVCC) $(ALL_NVCCFLAGS))
$(BUILD)/bin/simulator_programs: $(call objects_of,$(SMALL_PROGRAMS))
$(BUILD)/bin/simulator_programs_debug: $(SMALL_PROGRAMS:%=$(BUILD)/%.debug.o)
$(BUILD)/bin/simulator_programs $(BUILD)/bin/simulator_programs_debug: \
    $(call objects_of,tests/simulator/programs/main.cpp) $(SIMULATOR_OBJECTS)
	$(call link)

# These are built as a user's own would be.
ALONE := $(filter-out $(if $(CUBLAS),,%/blas.cu),$(wildcard tests/simulator/alone/*.cu))
$(BUILD)/%/graphs.cu.alone.o: private NVCCFLAGS += --default-stream per-thread
$(BUILD)/%.alone.o: % $(SIM)/stubs.h labs/simulator/command/cudalabs-nvcc.sh | sim
	$(call compile,NVCC,labs/simulator/cudalabs-nvcc -std=c++17 $(NVCCFLAGS))
$(BUILD)/bin/alone: $(ALONE:%=$(BUILD)/%.alone.o) | sim
	$(call say,LINK,$@) && labs/simulator/cudalabs-nvcc $^ $(subst -Wl$(comma),-Xlinker=,$(CUBLAS)) -o $@

LITMUS := tests/simulator/litmus
$(call objects_of,$(LITMUS)/table.cu): private GENCODE := $(ONLY_PTX)
$(call objects_of,$(LITMUS)/table.cu): private SIMULATED :=
$(BUILD)/bin/litmus: $(call objects_of,$(LITMUS)/table.cu)
$(BUILD)/bin/litmus_debug: $(BUILD)/$(LITMUS)/table.cu.debug.o
$(BUILD)/bin/litmus $(BUILD)/bin/litmus_debug: $(call objects_of,$(LITMUS)/main.cpp) $(SIMULATOR_OBJECTS)
	$(call link)

$(BUILD)/tests/speed/%.alone.o: private NVCCFLAGS += -O2
$(BUILD)/bin/textbook_kernels: $(BUILD)/tests/speed/textbook_kernels.cu.alone.o | sim
	$(call say,LINK,$@) && labs/simulator/cudalabs-nvcc $^ -o $@
bench-sim: $(BUILD)/bin/textbook_kernels
	$(Q)$(PYTHON) -B tests/speed/textbook_kernels.py labs/simulator/cudalabs-sim $< $(ARGS)

# Without a GPU, `make test` compares the simulator with what these two record.
test-instructions: $(SIMULATOR_TESTS)
	$(BUILD)/bin/instructions --gpu > $(BUILD)/instructions.txt
	$(Q)cp $(BUILD)/instructions.txt tests/simulator/recorded/
	$(BUILD)/bin/simulator_programs refusals gpu 0 > tests/simulator/recorded/refusals.txt
	$(BUILD)/bin/litmus --gpu

test-counts: $(LABS:%=$(BUILD)/bin/%)
	$(Q)$(PYTHON) -B tests/simulator/against_ncu.py $(call cuda_tool,ncu) $^
