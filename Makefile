PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo
LOWEST := build/lowest
PYTEST_OPTIONS ?= --numprocesses 2 --dist worksteal
KERNEL_TESTS := $(addprefix tests/,data estimators families planning scoring)
QUICK_TESTS := --ignore-glob '*browser*' --ignore tests/test_docs.py --ignore tests/test_examples.py

.PHONY: demo test test-bounds test-lowest test-wheel benchmark clean

demo: .venv/installed-demo
	@mkdir -p $(DEMO)
	$(BIN)/python examples/diabetes_table.py $(DEMO)/diabetes.csv
	$(BIN)/python examples/diabetes.py $(DEMO)/diabetes.csv
	$(BIN)/ladybayes query examples/ladybug.csv --target 冬眠 --given 温度=零下 --given 年龄=20天 --positive 是
	$(BIN)/ladybayes report $(DEMO)/diabetes.csv --target Outcome -o $(DEMO)/report.html

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest $(PYTEST_OPTIONS)

# Runs the kernels' tests with every array index checked.
test-bounds: .venv/installed-test
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(CURDIR)/build/bounds \
		$(BIN)/pytest $(PYTEST_OPTIONS) $(KERNEL_TESTS)

# Runs the quick tests with each `name>=version` in pyproject.toml held at that version.
test-lowest:
	$(PYTHON) -m venv $(LOWEST)
	sed -n 's/.*"\([a-z][a-z0-9-]*\)[^ "]*>=\([0-9.]*\)".*/\1==\2/p' pyproject.toml >$(LOWEST)/versions.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/versions.txt --editable '.[test]'
	NUMBA_CACHE_DIR=$(CURDIR)/$(LOWEST)/kernels \
		$(LOWEST)/bin/pytest $(PYTEST_OPTIONS) $(QUICK_TESTS) -W ignore::DeprecationWarning

# Installs a built wheel with no extras, outside the checkout, and runs the examples there.
test-wheel: .venv/installed-demo
	PYTHON=$(PYTHON) sh tests/installed.sh

benchmark: .venv/installed-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python benchmarks/speed.py

clean:
	rm -rf .venv build dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@
