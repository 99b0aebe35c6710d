// From a row to its evidence, its probabilities and the model's decision.

function softmax(scores) {
  const best = greatest(scores);
  const odds = scores.map((score) => Math.exp(score - best));
  const total = sum(odds);
  return odds.map((each) => each / total);
}

// As `Decision.pick` in scoring/decision.py.
function pick({ positive, threshold, costs }, probabilities) {
  let merits = [...probabilities];
  if (threshold !== null) merits[positive] = merits[positive] >= threshold ? 2 : -1;
  else if (costs !== null) {
    const cost = (truth, label) => costs[truth * probabilities.length + label];
    merits = merits.map(
      (_, label) => -sum(probabilities.map((p, truth) => p * cost(truth, label))),
    );
  }
  return merits.indexOf(greatest(merits));
}

function loadModel(data) {
  const model = unpacked(data);
  const { classes, decision, terms } = model;
  const base = [...model.base];
  const kinds = new Map(model.columns);
  const names = new Set(model.names);
  const binary = new Set(model.binary);

  function refuse(problem, column, cell) {
    const fields = { column, cell };
    const fill = (_, field) => JSON.stringify(String(fields[field]));
    const message = model.messages[problem].replace(/\{(column|cell)\}/g, fill);
    throw Object.assign(new Error(message), { column });
  }

  function readCell(column, cell) {
    const kind = kinds.get(column);
    const isBlank = cell === null || Number.isNaN(cell);
    if (kind === "text") return isBlank || cell === undefined ? "" : spelled(cell);
    if (kind === "category") return isBlank ? "" : cell === undefined ? cell : categoryName(cell);
    if (isBlank || cell === undefined) return isBlank ? NaN : Infinity;
    if (binary.has(column) && typeof cell === "string") {
      const digit = model.truths.findIndex((words) => words.includes(cell.trim().toLowerCase()));
      if (digit >= 0) return digit;
    }
    const value = (kind === "date" ? readDate : readNumber)(cell, model.blanks);
    const isNegativeCount = kind === "count" && value < 0 && value > -Infinity;
    return value === undefined || isNegativeCount ? refuse(kind, column, cell) : value;
  }

  // Gives a function from a term to the values of its columns.
  function read(row) {
    if (Array.isArray(row) || ArrayBuffer.isView(row)) {
      if (row.length !== model.names.length) refuse("length");
      row = Object.fromEntries(model.names.map((name, at) => [name, row[at]]));
    } else if (row instanceof Map) row = Object.fromEntries(row);
    else if (row === null || typeof row !== "object") refuse("length");
    const values = new Map();
    let lacksColumn = false;
    for (const column of kinds.keys()) {
      const isGiven = Object.hasOwn(row, column);
      values.set(column, readCell(column, isGiven ? row[column] : undefined));
      lacksColumn ||= !isGiven;
    }
    // Other keys are left alone, unless a column is absent: then one may be its name, misspelled.
    const stray = lacksColumn ? Object.keys(row).find((key) => !names.has(key)) : undefined;
    if (stray !== undefined) refuse("key", stray);
    return (term) => term.columns.map((column) => values.get(column));
  }

  // Each term's evidence for each class, up to what is the same for all classes.
  function evidence(row) {
    const valuesOf = read(row);
    return terms.map((term) => FORMS[term.form](term, valuesOf(term), model));
  }

  function features(row, term) {
    return evidenceByFeature(terms[term], read(row)(terms[term]), model);
  }

  function decide(parts) {
    const scores = base.map(
      (own, label) => parts.reduce((all, part) => all + part[label], 0) + own,
    );
    const probabilities = softmax(scores);
    const picked = pick(decision, probabilities);
    const abstains = probabilities[picked] < decision.minConfidence;
    return { scores, probabilities, picked, abstains };
  }

  // Copying these is quicker than building them, and a key such as __proto__ stays a plain key.
  const classKeys = Object.fromEntries(classes.map((name) => [name, 0]));
  const termKeys = Object.fromEntries(terms.map((term) => [term.name, null]));

  function byClass(values, less = 0) {
    const keyed = { ...classKeys };
    classes.forEach((name, label) => (keyed[name] = values[label] - less));
    return keyed;
  }

  function predict(row) {
    const parts = evidence(row);
    const { probabilities, picked, abstains } = decide(parts);
    const contributions = { ...termKeys };
    parts.forEach(
      (part, at) => (contributions[terms[at].name] = byClass(part, sum(part) / part.length)),
    );
    const prediction = abstains ? null : model.labels[picked];
    return { prediction, probabilities: byClass(probabilities), contributions };
  }

  const described = terms.map(({ name, columns }) => ({ name, columns }));
  return { classes, terms: described, base, evidence, features, decide, predict };
}
