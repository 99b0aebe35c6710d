#!/bin/sh
# Use the package as a stranger would: from a wheel, with no extras, away from the checkout.
set -eu
checkout=$(pwd)
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT

.venv/bin/python examples/diabetes_table.py "$away/diabetes.csv"
.venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir "$away" .
cp examples/ladybug.csv examples/diabetes.py "$away"
cd "$away"
"${PYTHON:-python3}" -m venv env
env/bin/python -m pip install --quiet ladybayes-*.whl
env/bin/python -c "import importlib.util as u; assert not u.find_spec('pandas')"

env/bin/python diabetes.py diabetes.csv | grep '151 right out of 192'
env/bin/ladybayes query ladybug.csv --target 冬眠 --given 温度=零下 --given 年龄=20天 | grep 'P(是) = 7/13'
env/bin/ladybayes fit diabetes.csv --target Outcome -o model.lbm >/dev/null
test "$(env/bin/ladybayes predict model.lbm diabetes.csv | wc -l)" -eq 769
env/bin/ladybayes report diabetes.csv --target Outcome -o report.html
grep -q Glucose report.html
env/bin/ladybayes export model.lbm --javascript model.mjs
grep -q predict model.mjs
env/bin/ladybayes evaluate diabetes.csv --target Outcome --lang zh | grep 准确率
echo "The wheel built from $checkout works."
