// Each form's evidence for every class, from the values of its columns. The formulas are set out in
// scoring/forms.py and scoring/quadratic.py. Tables are flat, with the last index running fastest.

const LARGEST_COUNT = 1e150;

const clip = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const greatest = (values) => values.reduce((best, value) => Math.max(best, value));

function curveEvidence(curve, [cell], { classes }) {
  if (Number.isNaN(cell)) return classes.map((_, label) => curve.ifMissing[label]);
  const isPossible = curve.whole ? Number.isInteger(cell) : Number.isFinite(cell);
  if (!isPossible || cell < curve.least) return classes.map(() => 0);
  const x = clip(cell, curve.low, curve.high);
  const log = curve.least > 0 ? Math.log(x) : 0;
  const evidence = classes.map((_, label) => {
    const distance = ((curve.onLog ? log : x) - curve.centre[label]) * curve.sharpness[label];
    const bell = curve.constant[label] - distance * distance;
    return bell + curve.linear[label] * x + curve.logLinear[label] * log;
  });
  const lowest = greatest(evidence) - (curve.floor ?? Infinity);
  return evidence.map((each, label) => Math.max(each, lowest) + curve.offset[label]);
}

function lookupEvidence(lookup, values, { axes, classes }) {
  let place = 0;
  lookup.axes.forEach((number, at) => {
    const axis = axes[number];
    place = place * axis.size + (axis.edges ? binCell : categoryCell)(axis, values[at]);
  });
  return classes.map((_, label) => lookup.table[place * classes.length + label]);
}

// Each token or column as [name, row of the table or -1 if it is not known, count].
function dotFeatures(dot, values, { letters }) {
  if (dot.hashes) {
    const tokens = [...tokenize(values[0], dot.tokenizer, letters)];
    return tokens.map(([token, worth]) => [token, placeOf(dot.hashes, token), worth]);
  }
  return values.map((cell, at) => [
    dot.columns[at],
    Number.isFinite(cell) ? at : -1,
    dot.threshold === null ? Math.min(cell, LARGEST_COUNT) : Number(cell > dot.threshold),
  ]);
}

function addFeature(evidence, { table, absent }, row, count) {
  for (let label = 0, at = row * evidence.length; label < evidence.length; label++, at++) {
    evidence[label] += count * table[at] + (absent ? absent[at] : 0);
  }
  return evidence;
}

function dotEvidence(dot, values, model) {
  const known = dotFeatures(dot, values, model).filter(([, row]) => row >= 0);
  const evidence = model.classes.map((_, label) => (known.length ? dot.offset[label] : 0));
  for (const [, row, count] of known) addFeature(evidence, dot, row, count);
  return evidence;
}

// Each feature as [name, evidence or null]. The known ones share the offset equally.
function evidenceByFeature(dot, values, model) {
  const features = dotFeatures(dot, values, model);
  const nKnown = features.filter(([, row]) => row >= 0).length;
  const share = Array.from(dot.offset, (offset) => offset / nKnown);
  return features.map(([name, row, count]) => [
    name,
    row < 0 ? null : addFeature([...share], dot, row, count),
  ]);
}

function quadraticEvidence(form, cells, { classes }) {
  const d = cells.length;
  const known = [...cells.keys()].filter((at) => Number.isFinite(cells[at]));
  const gap = cells.findIndex((cell) => !Number.isFinite(cell));
  const isApart = known.length < d - 1;
  const u = known.map((i) => {
    const x = clip(cells[i], form.limits[2 * i], form.limits[2 * i + 1]);
    return form.onLog[i] ? Math.log(x) : x;
  });
  return classes.map((_, label) => {
    const z = known.map(
      (i, at) => (u[at] - form.centres[label * d + i]) * form.scales[label * d + i],
    );
    const precision = (i, j) => form.precisions[(label * d + i) * d + j];
    const slope = (i) => known.reduce((total, j, at) => total + precision(i, j) * z[at], 0);
    let distance = sum(known.map((i, at) => z[at] * (isApart ? z[at] : slope(i))));
    let height = sum(known.map((i) => Math.log(form.scales[label * d + i])));
    if (!isApart) height += form.logRoots[label];
    if (!isApart && gap >= 0) {
      distance -= slope(gap) ** 2 / precision(gap, gap);
      height -= Math.log(precision(gap, gap)) / 2;
    }
    const { freedom } = form;
    const exponent =
      freedom === null ? distance : (freedom + z.length) * Math.log1p(distance / freedom);
    const weight = isApart ? form.weightApart : form.weight;
    return weight * (height - exponent / 2) + (form.offsets[label] * z.length) / d;
  });
}

const FORMS = {
  curve: curveEvidence,
  lookup: lookupEvidence,
  dot: dotEvidence,
  quadratic: quadraticEvidence,
};
