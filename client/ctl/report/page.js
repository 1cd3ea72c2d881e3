// Shows the data that html.c writes. Text from a report only ever becomes a text node.

/**
 * @typedef {{source: number, line: number, text: string}} Place
 * @typedef {{what: string, frames: string[]}} Stack
 * @typedef {{message: string, details: string, notes: [string, string][], stacks: Stack[],
 *            instructions: string[]}} Fault
 * @typedef {{kind: string, severity: string, times: number, hash: string, module: string,
 *            place: Place | null, other: (Place & {label: string}) | null, faults: Fault[]}} Cause
 * @typedef {{name: string, origin: "module" | "file" | "report", lines: string[]}} Source
 * @typedef {{causes: Cause[], sources: Source[], unchecked: string[], headline: string,
 *            figures: string}} Report
 * @typedef {{text: string, causes: Cause[], echoes: Cause[]}} MarkedLine
 * @typedef {{title: string, source: number | null, lines: Map<number, MarkedLine>,
 *            lineless: Cause[]}} Section
 */

// Only so much is laid out at once, which keeps the page quick however large the report is.
const CAUSES_A_PAGE = 100;
const ITEMS_A_PAGE = 50;
const LINES_A_FOLD = 1000;
const CONTEXT_LINES = 6;
const WHOLE_FILE_LINES = 80;

const ORIGINS = {
  module: "as its module embeds it",
  file: "from the file, which may have changed since the run",
  report: "only what the report quotes: neither the cache nor a file has the rest",
};

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");
const search = /** @type {HTMLInputElement} */ (byId("search"));
/** @type {Map<Cause, string>} */
const searchTexts = new Map();
/** @type {Map<string, HTMLElement>} */
const rowsByPlace = new Map();
/** @type {Map<Cause, HTMLElement>} */
const cards = new Map();
let shownCount = CAUSES_A_PAGE;

/**
 * Spells out the characters that are invisible, or that would reorder a line.
 * @param {string} text
 */
function visible(text) {
  return text.replace(
    /[^\P{Cc}\t\n]|[\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * @param {string} tag
 * @param {string} classes
 * @param {(Node | string)[]} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

/**
 * @param {string} classes
 * @param {string} text
 * @param {(self: HTMLElement) => void} act
 */
function button(classes, text, act) {
  const made = element("button", classes, text);
  made.addEventListener("click", () => act(made));
  return made;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Appends a page of the items, and a button for the next.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} render
 * @param {number} first
 */
function appendPaged(parent, items, render, first = 0) {
  const end = first + ITEMS_A_PAGE;
  parent.append(...items.slice(first, end).map(render));
  if (end >= items.length) return;
  parent.append(
    button("", `Show more of the other ${items.length - end}`, (self) => {
      self.remove();
      appendPaged(parent, items, render, end);
    }),
  );
}

// ---- Faults ----

/** @param {Fault} fault */
function faultBody(fault) {
  const body = element("div", "fault", element("p", "details", fault.details));
  if (fault.instructions.length > 0) {
    body.append(element("pre", "instructions", fault.instructions.join("\n")));
  }
  const notes = fault.notes.flatMap(([name, value]) => [
    element("dt", "", name.replaceAll("_", " ")),
    element("dd", "", value),
  ]);
  body.append(element("dl", "", ...notes));
  for (const stack of fault.stacks) {
    body.append(
      element("h4", "", `${stack.what} at`),
      element("pre", "frames", stack.frames.join("\n")),
    );
  }
  return body;
}

/** @param {Fault[]} faults */
function otherFaults(faults) {
  const list = element(
    "details",
    "",
    element("summary", "", `${counted(faults.length, "more fault")} of this cause`),
  );
  const fill = () =>
    appendPaged(list, faults, (fault) => {
      const body = faultBody(fault);
      body.prepend(element("p", "", fault.message));
      return body;
    });
  list.addEventListener("toggle", fill, { once: true });
  return list;
}

/** @param {Place} place */
function placeName(place) {
  return `${report.sources[place.source].name || "line"}:${place.line}`;
}

/** @param {HTMLElement | undefined} target */
function goTo(target) {
  if (!target) return;
  target.tabIndex = -1;
  target.scrollIntoView({ block: "center" });
  target.focus({ preventScroll: true });
}

/**
 * @param {number} number
 * @param {string} text
 * @param {string} mark
 */
function lineRow(number, text, mark = "") {
  return element(
    "div",
    `line ${mark}`,
    element("span", "number", String(number)),
    element("code", "", text),
  );
}

/** @param {Place} place */
function textAt(place) {
  return report.sources[place.source].lines[place.line - 1] ?? place.text;
}

/** @param {Cause} cause */
function causeCard(cause) {
  const [first, ...rest] = cause.faults;
  const counts = [
    cause.kind,
    ...(rest.length > 0 ? [counted(cause.faults.length, "fault")] : []),
    counted(cause.times, "time"),
  ];
  const heading = element(
    "h3",
    "",
    element("span", "severity", cause.severity),
    " ",
    first.message,
    " ",
    element("span", "count", counts.join(" · ")),
  );
  const card = element("article", `cause ${cause.severity}`, heading);
  const other = cause.other;
  if (other) {
    const row = () => rowsByPlace.get(`${other.source}:${other.line}`);
    card.append(button("", `${placeName(other)}: ${other.label}`, () => goTo(row())));
    if (textAt(other)) card.append(lineRow(other.line, textAt(other).trim(), "other"));
  }
  card.append(faultBody(first));
  if (rest.length > 0) card.append(otherFaults(rest));
  cards.set(cause, card);
  return card;
}

/**
 * The note at a cause's other line.
 * @param {Cause} cause
 */
function echoCard(cause) {
  const from = cause.place ? ` at ${placeName(cause.place)}` : "";
  const link = button("", `${cause.kind}${from}`, () => goTo(cards.get(cause)));
  return element("p", "echo other", `${cause.other?.label}: `, link);
}

// ---- Sources ----

/**
 * @param {string[]} lines
 * @param {number} first
 * @param {number} end
 */
function plainRows(lines, first, end) {
  return lines.slice(first - 1, end - 1).map((text, i) => lineRow(first + i, text));
}

/**
 * @param {string[]} lines
 * @param {number} first
 * @param {number} end
 * @returns {HTMLElement}
 */
function fold(lines, first, end) {
  return button("fold", `Show lines ${first} to ${end - 1}`, (self) => {
    const stop = Math.min(end, first + LINES_A_FOLD);
    self.replaceWith(
      ...plainRows(lines, first, stop),
      ...(stop < end ? [fold(lines, stop, end)] : []),
    );
  });
}

/**
 * The lines between two marked ones, of which those far from both are folded.
 * @param {string[]} lines
 * @param {number} first
 * @param {number} end
 */
function rowsBetween(lines, first, end) {
  const foldFirst = first === 1 ? first : first + CONTEXT_LINES;
  const foldEnd = end > lines.length ? end : end - CONTEXT_LINES;
  if (lines.length <= WHOLE_FILE_LINES || foldEnd - foldFirst < CONTEXT_LINES) {
    return plainRows(lines, first, end);
  }
  return [
    ...plainRows(lines, first, foldFirst),
    fold(lines, foldFirst, foldEnd),
    ...plainRows(lines, foldEnd, end),
  ];
}

/** @param {Section} section */
function sectionElement(section) {
  const title = element("h2", "", section.title);
  if (section.source === null) {
    const hash = section.lineless[0].hash;
    if (hash)
      title.append(
        element("span", "origin", `has no lines; spvctl show ${hash} --disassemble prints it`),
      );
    const made = element("section", "lineless", title);
    for (const cause of section.lineless) made.append(causeCard(cause));
    return made;
  }
  const { lines, origin } = report.sources[section.source];
  title.append(element("span", "origin", ORIGINS[origin]));
  const made = element("section", "", title);
  let next = 1;
  for (const [number, marked] of [...section.lines].sort(([a], [b]) => a - b)) {
    const row = lineRow(number, marked.text, marked.causes[0]?.severity ?? "other");
    rowsByPlace.set(`${section.source}:${number}`, row);
    made.append(...rowsBetween(lines, next, number), row);
    for (const cause of marked.causes) made.append(causeCard(cause));
    for (const cause of marked.echoes) made.append(echoCard(cause));
    next = number + 1;
  }
  made.append(...rowsBetween(lines, next, lines.length + 1));
  return made;
}

/** @param {Cause} cause */
function shaderName(cause) {
  const file = cause.place && report.sources[cause.place.source].name;
  return file || (cause.hash ? `${cause.module || "shader"} ${cause.hash}` : "commands");
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {Value} fresh
 */
function entryOf(map, key, fresh) {
  if (!map.has(key)) map.set(key, fresh);
  return map.get(key) ?? fresh;
}

/** @param {Cause[]} causes */
function sectionsOf(causes) {
  /** @type {Map<number | string, Section>} */
  const sections = new Map();
  /** @type {(title: string, source: number | null) => Section} */
  const sectionFor = (title, source) =>
    entryOf(sections, source ?? title, { title, source, lines: new Map(), lineless: [] });
  /** @type {(place: Place) => MarkedLine} */
  const lineAt = (place) => {
    const { lines } = sectionFor(
      report.sources[place.source].name || "a file without a name",
      place.source,
    );
    return entryOf(lines, place.line, { text: textAt(place), causes: [], echoes: [] });
  };
  for (const cause of causes) {
    const { place, other } = cause;
    (place ? lineAt(place).causes : sectionFor(shaderName(cause), null).lineless).push(cause);
    if (other && (other.source !== place?.source || other.line !== place.line))
      lineAt(other).echoes.push(cause);
  }
  return [...sections.values()];
}

// ---- Filters ----

/** @param {Cause} cause */
function searchText(cause) {
  let text = searchTexts.get(cause);
  if (text === undefined) {
    const places = [cause.place, cause.other].flatMap((place) =>
      place ? [placeName(place), textAt(place)] : [],
    );
    const faults = cause.faults.map((fault) => [
      fault.message,
      fault.details,
      fault.notes.map(([, value]) => value),
      fault.instructions,
      fault.stacks.map((stack) => stack.frames),
    ]);
    text = [cause.kind, places, faults].flat(4).join("\n").toLowerCase();
    searchTexts.set(cause, text);
  }
  return text;
}

/**
 * Adds a box for each value, and returns a test that all causes pass while none is ticked.
 * @param {string} id
 * @param {(cause: Cause) => string} valueOf
 * @returns {(cause: Cause) => boolean}
 */
function addFilter(id, valueOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const cause of report.causes) {
    counts.set(valueOf(cause), (counts.get(valueOf(cause)) ?? 0) + cause.faults.length);
  }
  /** @type {Set<string>} */
  const ticked = new Set();
  byId(id).hidden = counts.size === 0;
  appendPaged(byId(id), [...counts], ([value, count]) => {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", value });
    box.addEventListener("change", () => {
      if (box.checked) ticked.add(value);
      else ticked.delete(value);
      showFromStart();
    });
    return element("label", "", box, value, element("span", "count", count.toLocaleString("en")));
  });
  return (cause) => ticked.size === 0 || ticked.has(valueOf(cause));
}

const filters = [
  addFilter("severities", (cause) => cause.severity),
  addFilter("kinds", (cause) => cause.kind),
  addFilter("shaders", shaderName),
];

/** @param {number} first */
function showPage(first) {
  const wanted = search.value.trim().toLowerCase();
  const chosen = report.causes.filter(
    (cause) =>
      filters.every((passes) => passes(cause)) && (!wanted || searchText(cause).includes(wanted)),
  );
  const end = Math.min(first + CAUSES_A_PAGE, chosen.length);
  byId("sections").append(...sectionsOf(chosen.slice(first, end)).map(sectionElement));
  const faults = chosen.reduce((sum, cause) => sum + cause.faults.length, 0);
  byId("status").textContent =
    report.causes.length === 0
      ? "No fault was reported."
      : chosen.length === 0
        ? "No fault fits the filters."
        : `${counted(faults, "fault")} from ${counted(chosen.length, "cause")}`;
  byId("more").hidden = end === chosen.length;
  byId("more").textContent = `Show more: ${counted(chosen.length - end, "cause")} to go`;
  shownCount = end;
}

function showFromStart() {
  byId("sections").replaceChildren();
  rowsByPlace.clear();
  cards.clear();
  showPage(0);
}

document.title = `spvd: ${report.headline}`;
byId("headline").textContent = document.title;
byId("figures").textContent = report.figures;
byId("unchecked").hidden = report.unchecked.length === 0;
appendPaged(byId("unchecked").appendChild(element("ul", "")), report.unchecked, (sentence) =>
  element("li", "", sentence),
);
search.addEventListener("input", showFromStart);
byId("more").addEventListener("click", () => showPage(shownCount));
showFromStart();
