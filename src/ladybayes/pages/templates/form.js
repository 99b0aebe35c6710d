// The what-if form. Names and values only ever enter the page as text.
const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const base = model.base.map((score) => score ?? -Infinity);
const DAY = 86400000;
const MOST_CHANCES = 3;
let row, held;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Each control gives its elements, and a function that shows a value in them.
function choiceControl(field, change) {
  const select = make("select", {}, ...field.choices.map((name) => make("option", {}, name)));
  select.oninput = () => change(select.selectedIndex);
  return [[select], (value) => (select.selectedIndex = value)];
}

function numberControl(field, change) {
  const isDate = field.type !== "number";
  const box = make("input", { type: field.type, step: "any" });
  if (field.isCount) box.min = 0;
  const slider = make("input", { type: "range", ariaLabel: `${field.name}, slider` });
  [slider.min, slider.max, slider.step] = field.range;
  const show = (value) => {
    const isInfinite = Math.abs(value) === Infinity;
    box.placeholder = isInfinite ? "infinite" : "missing";
    box.valueAsNumber = isInfinite ? NaN : isDate ? Math.round(value * DAY) : value;
    slider.value = value;
  };
  box.oninput = () => {
    if (box.validity.rangeUnderflow) return;
    const value = box.valueAsNumber / (isDate ? DAY : 1);
    box.placeholder = "missing";
    slider.value = value;
    change(value);
  };
  slider.oninput = () => {
    show(slider.valueAsNumber);
    change(slider.valueAsNumber);
  };
  return [[box, slider], show];
}

// Adds a line to the form, and gives a function that draws evidence on it.
function addLine(label, controls) {
  const [bar, figure] = [make("i", {}), make("b", {})];
  const track = make("span", { className: "track both" }, bar);
  const middle = make("span", { className: "controls" }, ...controls);
  byId("fields").append(make("div", { className: "field" }, label, middle, track, figure));
  return (evidence, reach, colours) => {
    const length = (50 * Math.abs(evidence)) / reach;
    bar.style.cssText = `left: ${evidence > 0 ? 50 : 50 - length}%; width: ${length}%`;
    bar.style.background = colours[evidence > 0 ? 0 : 1];
    const size = Math.abs(evidence) < 1000 ? Math.abs(evidence).toFixed(2) : ">999";
    figure.textContent = size === "0.00" ? "0" : (evidence > 0 ? "+" : "−") + size;
  };
}

function addNote(name, note) {
  return addLine(make("span", {}, name), [make("small", {}, note)]);
}

const fields = model.fields.map((field, at) => {
  const [controls, show] = (field.choices ? choiceControl : numberControl)(field, (value) => {
    row[at] = value;
    update();
  });
  controls[0].id = `field-${at}`;
  controls.forEach((control) => (control.disabled = field.isFixed));
  const label = make("label", { htmlFor: controls[0].id }, field.name);
  return { show, draw: addLine(label, controls) };
});
const drawers = [
  ...model.terms.map((term) =>
    term.fields.length > 1 ? addNote(term.name, "the two together") : fields[term.fields[0]].draw,
  ),
  ...model.held.map((name) => addNote(name, "held fixed")),
  addNote("Before any evidence", ""),
];

function percent(chance) {
  if (chance > 0 && chance < 0.0005) return "<0.1%";
  return chance > 0.9995 ? ">99.9%" : `${(100 * chance).toFixed(1)}%`;
}

function chanceBar(label, chance, colour) {
  const bar = make("i", { style: `width: ${100 * chance}%; background: ${colour}` });
  const track = make("span", { className: "track" }, bar);
  const name = make("span", {}, model.classes[label]);
  const line = make("div", { className: "bar" }, name, track, make("b", {}, percent(chance)));
  Object.assign(line.dataset, { label, probability: chance });
  return line;
}

function update() {
  const parts = [...evidenceOf(model, row), ...held, base];
  const scores = base.map((_, label) => parts.reduce((sum, part) => sum + part[label], 0));
  const chances = softmax(scores);
  const chosen = pick(model.decision, chances);
  const abstains = chances[chosen] < model.decision.leastConfidence;
  byId("prediction").replaceChildren(
    make("small", {}, model.decision.rule),
    abstains ? "Too unsure to say" : model.classes[chosen],
  );

  // Two classes keep their sides, so that the bars do not jump when the prediction turns.
  const [right, left] = base.length === 2 ? [1, 0] : [chosen, largest(scores, chosen)];
  const colours = ["var(--orange)", "var(--blue)"];
  const likeliest = [...chances.keys()].sort((a, b) => chances[b] - chances[a]);
  const shown = base.length > 2 ? likeliest.slice(0, MOST_CHANCES) : [0, 1];
  const colourOf = (label) => colours[[right, left].indexOf(label)] ?? "var(--grey)";
  byId("chances").replaceChildren(...shown.map((at) => chanceBar(at, chances[at], colourOf(at))));
  byId("left").textContent = `← for “${model.classes[left]}”`;
  byId("right").textContent = `for “${model.classes[right]}” →`;

  const leans = parts.map((part) => Math.min(Math.max(part[right] - part[left], -1000), 1000));
  const reach = Math.max(2, ...leans.map(Math.abs));
  drawers.forEach((draw, at) => draw(leans[at], reach, colours));
}

function startFrom(place) {
  byId("start").selectedIndex = place;
  row = model.starts[place].values.map(Number);
  held = model.starts[place].held;
  fields.forEach((field, at) => field.show(row[at]));
  update();
}

byId("start").append(...model.starts.map((start) => make("option", {}, start.name)));
byId("start").oninput = () => startFrom(byId("start").selectedIndex);
for (const link of document.querySelectorAll("[data-start]")) {
  link.onclick = () => startFrom(Number(link.dataset.start));
}
startFrom(0);
