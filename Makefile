# Each target makes its own environment, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run models test test-quick test-lowest lint bench

run: .venv/app
	$(BIN)/tlcore app $(ARGS)

# PyTorch and transformers, for pretrained features.
models: .venv/models

# A process a core, so one BLAS thread each.
test: .venv/test
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal $(ARGS)

test-quick: .venv/test
	$(MAKE) test ARGS="-m 'not slow' $(ARGS)"

# Each library at the lowest version that requirements.txt allows, on the tests that lean on them most.
LOWEST := .venv/lowest
LOWEST_TESTS := tests/plots tests/cli/test_commands.py tests/data/test_read_tables.py tests/data/test_downloads.py \
	tests/methods/test_compiled.py tests/ui/test_saved_work.py -k "not last_digit"

test-lowest: .venv/test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct -r requirements.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) pytest pytest-xdist openpyxl
	OMP_NUM_THREADS=1 NUMBA_CACHE_DIR=$(LOWEST)/kernels $(LOWEST)/bin/pytest -n auto --dist worksteal $(LOWEST_TESTS)

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test .venv/bench
	$(BIN)/python -m tests.benchmarks $(ARGS)

.venv/app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test .venv/lint .venv/bench .venv/models: .venv/app
	$(BIN)/pip install --quiet --no-compile --editable ".[$(@F)]"
	touch $@
