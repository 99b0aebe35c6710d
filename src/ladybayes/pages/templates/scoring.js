// Scores a row as Python does. The three forms of term are described in scoring/forms.py.
// A row holds a number for each field: its value, NaN if it is missing, or the place of a choice.
"use strict";

function curveEvidence(term, [cell]) {
  if (Number.isNaN(cell)) return term.coefficients.map((own) => own[5]);
  const isPossible = term.whole ? Number.isInteger(cell) : Number.isFinite(cell);
  if (!isPossible || cell < term.least) return null;
  const x = Math.min(Math.max(cell, term.limits[0]), term.limits[1]);
  const log = term.least > 0 ? Math.log(x) : 0;
  const u = term.onLog ? log : x;
  const evidence = term.coefficients.map(
    ([constant, linear, logLinear, centre, sharpness]) =>
      constant - (sharpness * (u - centre)) ** 2 + linear * x + logLinear * log,
  );
  const lowest = Math.max(...evidence) - (term.floor ?? Infinity);
  return evidence.map((each, label) => Math.max(each, lowest) + term.coefficients[label][6]);
}

function cellOn(axis, value) {
  if (axis.cells) return axis.cells[value];
  if (!Number.isFinite(value)) return axis.edges.length + (Number.isNaN(value) ? 1 : 2);
  return axis.edges.filter((edge) => edge < value).length;
}

function lookupEvidence(term, values) {
  return term.axes.reduce((table, axis, at) => table[cellOn(axis, values[at])], term.table);
}

function dotEvidence(term, [cell]) {
  if (!Number.isFinite(cell)) return null;
  const count = term.threshold === null ? cell : Number(cell > term.threshold);
  return term.table.map((each, label) => count * each + term.absent[label]);
}

// Each term's evidence, less its largest, so that a huge term cannot drown the others.
function evidenceOf(model, row) {
  const forms = { curve: curveEvidence, lookup: lookupEvidence, dot: dotEvidence };
  return model.terms.map((term) => {
    const values = term.fields.map((field) => row[field]);
    const evidence = forms[term.form](term, values) ?? model.base.map(() => 0);
    const best = Math.max(...evidence);
    return evidence.map((each) => each - best);
  });
}

function softmax(scores) {
  const best = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - best));
  const total = odds.reduce((sum, each) => sum + each);
  return odds.map((each) => each / total);
}

function largest(values, except = -1) {
  const others = [...values.keys()].filter((at) => at !== except);
  return others.reduce((best, at) => (values[at] > values[best] ? at : best));
}

// The class that the saved decision picks, however unsure. See scoring/decision.py.
function pick({ positive, threshold, extraCosts }, chances) {
  if (threshold !== null) {
    return chances[positive] >= threshold ? positive : largest(chances, positive);
  }
  const merit = [...chances];
  for (const [truth, predicted, cost] of extraCosts) merit[predicted] -= chances[truth] * cost;
  return largest(merit);
}
