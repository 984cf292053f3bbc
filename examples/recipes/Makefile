# Runs SCRIPT on each of PAYLOADS. One command does all that are out of date, since starting it
# costs more than a kernel does. Set TRANSFORMD_SERVER to use a service.
TRANSFORMD ?= transformd
SCRIPT ?= ../tile.mlir
PAYLOADS ?= ../matmul.mlir
OUT ?= build

output = $(patsubst %,$(OUT)/%.tiled.mlir,$(basename $(notdir $1)))
OUTPUTS := $(call output,$(PAYLOADS))
MISSING := $(strip $(foreach each,$(PAYLOADS),$(if $(wildcard $(call output,$(each))),,$(each))))
SHARED := $(SCRIPT) $(MAKEFILE_LIST)

ifneq ($(words $(sort $(PAYLOADS))),$(words $(sort $(OUTPUTS))))
$(error two PAYLOADS have the same file name, so they would share an output)
endif

.PHONY: all always
all: $(OUTPUTS)

# The empty recipe has make look at each output's time again, so your rules can depend on one.
$(OUTPUTS): $(OUT)/tiled.stamp ;

changed = $(filter-out always,$?)
stale = $(if $(filter $(abspath $(SHARED)),$(abspath $(changed))),$(PAYLOADS),$(changed) $(MISSING))

$(OUT)/tiled.stamp: $(PAYLOADS) $(SHARED) $(if $(MISSING),always)
	$(TRANSFORMD) run $(sort $(patsubst ./%,%,$(stale))) --script $(SCRIPT) --pass canonicalize \
	  --output-dir $(OUT) --output-suffix .tiled.mlir
	touch $@
