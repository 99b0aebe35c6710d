PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: demo test test-wheel benchmark clean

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
	$(BIN)/pytest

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
