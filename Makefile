PYTHON ?= python3
VENV ?= .venv
DATA ?= ../shared/data
BIN := $(VENV)/bin
# The release that the shipped models were built with.
TORCH := torch==2.13.0

export LISSOM_DATA := $(abspath $(DATA))

.PHONY: demo programs test lint models bench bench-all
# Two benchmarks at once would spoil each other.
.NOTPARALLEL:

demo: $(VENV)/base
	$(BIN)/lissom demo $(ARGS)

programs: $(VENV)/dev
	scripts/system-packages dbus-daemon mosquitto openssl pipewire pipewire-pulse pulseaudio pulseaudio-utils systemd wireplumber
	scripts/system-packages libgl1 libgl1-mesa-dri libglx-mesa0 libmtdev1 xclip xdotool xvfb
	scripts/system-packages android-platform-frameworks-native-headers default-jdk-headless gcc libc6-dev
	@# Debian has no actionlint. Without it, or micromamba to fetch it, the workflow's test skips.
	command -v actionlint >/dev/null || $(MAKE) $(BIN)/actionlint || true
	@# Ubuntu has Chromium only as a snap. Without it, the browser tests skip.
	command -v chromium >/dev/null || scripts/system-packages chromium || true

test: lint programs
	@# More workers than cores, since many tests wait on a clock.
	$(BIN)/pytest -n 4 --dist loadscope $(ARGS)

lint: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

models: $(VENV)/dev
	$(BIN)/lissom-lab train --data $(DATA) --into models_onnx/shipped $(ARGS)

# The speed page's own figures, and then those of the other pages.
BENCHMARKS := analyse pipeline warning features live app scale endurance
MORE_BENCHMARKS := analysis_tools bends captures clocks cues exercise home_model link personalise physiology report sound store sync wearing
READ_DATA := analyse analysis_tools bends captures cues exercise home_model live physiology pipeline warning wearing

bench: $(BENCHMARKS:%=bench-%)

bench-all: bench $(MORE_BENCHMARKS:%=bench-%)

bench-%: $(VENV)/bench programs
	$(BIN)/python -m benchmarks.$* $(if $(filter $*,$(READ_DATA)),$(DATA)) $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/system-packages python3 python3-venv
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Lissom needs Python 3.11 or later: name one, as in make PYTHON=python3.12")'
	@# vqf has no wheel for Arm, and is compiled there.
	@[ "$$(uname -m)" = x86_64 ] || scripts/system-packages g++ python3-dev
	$(PYTHON) -m venv $(VENV)

$(BIN)/actionlint:
	micromamba create --quiet --yes --prefix $(abspath $(VENV))/actionlint --channel conda-forge actionlint
	ln -sf ../actionlint/bin/actionlint $@

$(VENV)/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH) --editable '.[app,lab,dev]'
	@touch $@

$(VENV)/bench: $(VENV)/dev
	$(BIN)/pip install --quiet --editable '.[bench]'
	@touch $@
