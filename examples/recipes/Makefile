# Runs SCRIPT on each of PAYLOADS. Set TRANSFORMD_SERVER to use a service.
TRANSFORMD ?= transformd
SCRIPT ?= ../tile.mlir
PAYLOADS ?= ../matmul.mlir
OUT ?= build

ifneq ($(words $(sort $(PAYLOADS))),$(words $(sort $(notdir $(PAYLOADS)))))
$(error two PAYLOADS have the same file name, so they would share an output)
endif

vpath %.mlir $(dir $(PAYLOADS))

.DELETE_ON_ERROR:
.PHONY: all
all: $(patsubst %.mlir,$(OUT)/%.tiled.mlir,$(notdir $(PAYLOADS)))

$(OUT)/%.tiled.mlir: %.mlir $(SCRIPT)
	mkdir -p $(@D)
	$(TRANSFORMD) run $< $(SCRIPT) --pass canonicalize -o $@
