// The what-if form. Names and values only ever enter the page as text.
const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("model").textContent);
const { messages, classes } = page;
const model = loadModel(page.model);
const COUNTS = new Set(page.model.columns.filter(([, kind]) => kind === "count").map(([n]) => n));
const COLOURS = ["var(--blue)", "var(--orange)"]; // of the left side, and of the right
const DAY = 86400000;
const MOST_CHANCES = 3;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const named = (message, name) => message.replace("{name}", () => name);

// A control has its elements, `show` to put a value in them, and `read` to give {cell} or {error},
// with a {remark} if there is one.
function choiceControl({ choices, labels }) {
  const cells = [...choices, "", undefined];
  const options = [...labels, messages.missing, messages.unseen].map((n) => make("option", {}, n));
  const select = make("select", {}, ...options);
  return {
    elements: [select],
    show: (value) => (select.selectedIndex = cells.indexOf(value)),
    read: () => ({ cell: cells[select.selectedIndex] }),
  };
}

function textControl() {
  const box = make("textarea", { rows: 3 });
  return { elements: [box], show: (value) => (box.value = value), read: () => ({ cell: box.value }) };
}

// A number is typed in a plain box, since a browser's own drops the comma of 33,6 in silence.
function numberControl({ column, name, type, range, unusual }) {
  const isDate = type !== "number";
  const box = make("input", isDate ? { type, step: 1 } : { placeholder: messages.missing });
  const slider = make("input", { type: "range", ariaLabel: named(messages.slider, name) });
  const [low, high, step] = ([slider.min, slider.max, slider.step] = range);
  slider.oninput = () => {
    if (isDate) box.valueAsNumber = 1000 * Math.round((slider.value * DAY) / 1000);
    else box.value = slider.value;
  };
  function read() {
    const text = box.value.normalize("NFKC").replace("−", "-").trim();
    if (box.validity.badInput || (isDate && /^\d{5}/.test(text))) return { error: messages.date };
    if (!text) return { cell: null };
    if (!isDate && !/^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)$/i.test(text)) {
      return { error: messages.number };
    }
    const value = isDate ? box.valueAsNumber / DAY : Number(text.replace(/inf/i, "Infinity"));
    if (value < 0 && COUNTS.has(column)) return { error: messages.count };
    if (document.activeElement !== slider) slider.value = value;
    const isUsual = value > low - step && value < high + step;
    return { cell: isDate ? text : value, remark: isUsual ? "" : unusual };
  }
  return { elements: [box, slider], show: (value) => (box.value = value), read };
}

// As `times` in display/wording.py.
function times(logOdds) {
  const factor = Math.exp(Math.abs(logOdds));
  if (factor > 1.1e6) return "×1,000,000+";
  return `×${Number(factor.toPrecision(factor < 1.1 ? 3 : 2)).toLocaleString("en")}`;
}

function percent(chance) {
  if (chance > 0 && chance < 0.0005) return "<0.1%";
  return chance > 0.9995 ? ">99.9%" : `${(100 * chance).toFixed(1)}%`;
}

// Adds a line to the form, and gives a function that draws evidence on it.
function addLine(label, controls, ...below) {
  const [bar, figure] = [make("i", {}), make("b", {})];
  const track = make("span", { className: "track both" }, bar);
  const middle = make("span", { className: "controls" }, ...controls);
  byId("fields").append(make("div", { className: "field" }, label, middle, track, figure, ...below));
  return (logOdds, longest) => {
    const length = (50 * Math.abs(logOdds)) / longest;
    bar.style.cssText = `left: ${logOdds > 0 ? 50 : 50 - length}%; width: ${length}%`;
    bar.style.background = COLOURS[Number(logOdds > 0)];
    figure.textContent = times(logOdds);
  };
}

const addNote = (name, note) => addLine(make("span", {}, name), [make("small", {}, note)]);

const drawBase = addNote(messages.base, "");
const fields = page.fields.map((field, at) => {
  const control = ({ choice: choiceControl, text: textControl }[field.type] ?? numberControl)(field);
  const [box] = control.elements;
  // A browser would otherwise put old values back on Back and Forward, and send no event.
  for (const each of control.elements) each.autocomplete = "off";
  for (const each of control.elements) each.disabled = field.isFixed;
  const message = make("small", { className: "message", id: `message-${at}`, role: "status" });
  box.id = `field-${at}`;
  box.setAttribute("aria-describedby", message.id);
  const draw = addLine(make("label", { htmlFor: box.id }, field.name), control.elements, message);
  return { ...field, ...control, box, message, draw };
});

// A column's first term is drawn on its own line, and so is its share of a group of counts.
const fieldOf = new Map(fields.map((field) => [field.column, field]));
const drawers = page.model.terms.map(({ name, columns, form }, at) => {
  if (form === "dot" && columns.length > 1) return null;
  return page.isOwn[at] ? fieldOf.get(columns[0]).draw : addNote(name, columns[1] ? messages.together : "");
});
const drawHeld = page.starts[0].held && addNote(messages.weaker, messages.fixed);

function chanceBar(label, chance, colour) {
  const bar = make("i", { style: `width: ${100 * chance}%; background: ${colour}` });
  const track = make("span", { className: "track" }, bar);
  const name = make("span", {}, classes[label]);
  const line = make("div", { className: "bar" }, name, track, make("b", {}, percent(chance)));
  Object.assign(line.dataset, { label, probability: chance });
  return line;
}

// Gives the row in the boxes, or null if one of them is wrong.
function readRow() {
  const read = fields.map((field) => field.read());
  fields.forEach(({ box, message }, at) => {
    message.textContent = read[at].error ?? read[at].remark ?? "";
    box.ariaInvalid = "error" in read[at];
  });
  if (read.some((each) => each.error)) return null;
  return Object.fromEntries(fields.map(({ column }, at) => [column, read[at].cell]));
}

// Pairs of a drawing function and the evidence for it.
function linesOf(row, parts) {
  return page.model.terms.flatMap(({ columns, hashes }, at) => {
    if (hashes && model.features(row, at).some(([, own]) => !own)) {
      fieldOf.get(columns[0]).message.textContent = messages.words;
    }
    if (drawers[at]) return [[drawers[at], parts[at]]];
    return model.features(row, at).map(([column, own]) => [fieldOf.get(column)?.draw, own]);
  });
}

function update() {
  const row = readRow();
  byId("form").classList.toggle("invalid", !row);
  if (!row) return (byId("prediction").textContent = messages.invalid);
  const { held } = page.starts[byId("start").selectedIndex];
  const parts = model.evidence(row);
  const { scores, probabilities, picked, abstains } = model.decide(held ? [...parts, held] : parts);
  byId("prediction").textContent = abstains ? messages.abstains : classes[picked];
  const isLikeliest = !scores.some((score) => score > scores[picked]);
  byId("rule").textContent = isLikeliest && !abstains ? "" : page.rule;

  // Two classes keep their sides, so that the bars do not jump when the answer turns.
  const others = [...scores.keys()].filter((at) => at !== picked);
  const ranked = [picked, ...others.sort((a, b) => scores[b] - scores[a])];
  const [left, right] = scores.length === 2 ? [0, 1] : [ranked[1], picked];
  const shown = scores.length === 2 ? [0, 1] : ranked.slice(0, MOST_CHANCES);
  const colourOf = (label) => COLOURS[[left, right].indexOf(label)] ?? "var(--grey)";
  byId("chances").replaceChildren(...shown.map((at) => chanceBar(at, probabilities[at], colourOf(at))));
  byId("left").textContent = `← ${named(messages.side, page.sides[left])}`;
  byId("right").textContent = `${named(messages.side, page.sides[right])} →`;

  const lines = [...linesOf(row, parts), [drawHeld, held], [drawBase, model.base]];
  const logOdds = lines.map(([, own]) => (own ? own[right] - own[left] : 0));
  const bounded = logOdds.map((each) => Math.min(Math.max(each, -1000), 1000));
  const longest = Math.max(2, ...bounded.map(Math.abs));
  lines.forEach(([draw], at) => draw?.(bounded[at], longest));
}

function startFrom(place) {
  byId("start").selectedIndex = place;
  fields.forEach((field, at) => field.show(page.starts[place].values[at]));
  update();
}

byId("start").append(...page.starts.map((start) => make("option", {}, start.name)));
byId("start").oninput = byId("reset").onclick = () => startFrom(byId("start").selectedIndex);
// A half-typed date sends no input event.
for (const event of ["input", "keyup"]) byId("fields").addEventListener(event, update);
for (const link of document.querySelectorAll("[data-start]")) {
  link.onclick = () => startFrom(Number(link.dataset.start));
}
// The answer sticks to the top, and a field that takes the focus must come to rest below it.
new ResizeObserver(([{ target }]) => {
  byId("fields").style.setProperty("--covered", `${target.offsetHeight + 48}px`);
}).observe(byId("answer"));
byId("fields").addEventListener("focusin", ({ target }) => target.scrollIntoView({ block: "nearest" }));
startFrom(0);
