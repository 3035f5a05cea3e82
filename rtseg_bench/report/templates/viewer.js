// The address is the only state: each control changes it, and the page is drawn from it.
const NARROWEST_COLUMN = 230;
let view = new URLSearchParams(), matches = [], current = -1;

const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
const titleOf = (system) => system.name + (system.marks ?? "");

function go(changes, method = "pushState") {
  const next = new URLSearchParams(view);
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  history[method](null, "", `#${next}`);
  show();
}

// `choices` are [value, text].
function fill(id, choices, chosen) {
  replaceChildren(byId(id), choices.map(([value, text]) => new Option(text, value)));
  byId(id).value = chosen ?? "";
}

// The item that the address names, else `fallback`.
function named(key, items, fallback) {
  const name = view.get(key), found = items.find((item) => item.name === name);
  if (name !== null && !found) {
    byId("unknown").append(`This page has no ${key === "compare" ? "segmenter" : key} “${name}”. `);
    byId("unknown").hidden = false;
  }
  return found ?? fallback;
}

// Each trace with the systems' answers: the worst first, or with two the furthest apart.
function listed(set, systems, pattern) {
  const others = systems.map((system) => new Map(system.answers.map((answer) => [answer.trace, answer])));
  const items = systems[0].answers.map(({ trace }) =>
    ({ ...set.traces[trace], answers: others.map((own) => own.get(trace)) }));
  const gap = ({ answers: [a, b] }) => b && a.value !== null && b.value !== null ? Math.abs(a.value - b.value) : 0;
  for (const item of items) {
    item.found = !pattern || [item.name, item.question ?? "", item.text].some((text) => text.search(pattern) >= 0);
  }
  return items.sort((a, b) => gap(b) - gap(a));
}

function scoreOf(set, { answers }) {
  const scores = answers.map(({ error, value }) => error ? "failed" : value?.toFixed(2) ?? "-");
  return scores.every((score) => score === "-") ? "" : `${set.metric} ${scores.join(" and ")} · `;
}

function show() {
  view = new URLSearchParams(location.hash.slice(1));
  Object.assign(byId("unknown"), { hidden: true, textContent: "" });
  const set = named("benchmark", data.sets, data.sets[0]);
  const systems = [named("segmenter", set.systems, set.systems[0]), named("compare", set.systems)].filter(Boolean);
  const find = view.get("find") ?? "";
  const pattern = find && new RegExp(find.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  const all = listed(set, systems, pattern), traces = all.filter((item) => item.found);
  const wanted = named("trace", all), trace = wanted?.found ? wanted : traces[0];

  // The address names all that is shown, so a link to it outlasts a rebuild.
  const names = { benchmark: set.board && set, segmenter: set.board && systems[0], compare: systems[1], trace: trace ?? wanted };
  for (const [key, item] of Object.entries(names)) item ? view.set(key, item.name) : view.delete(key);
  if (location.hash !== `#${view}`) history.replaceState(null, "", `#${view}`);

  const choices = set.systems.map((system) => [system.name, titleOf(system)]);
  fill("benchmark", data.sets.map(({ name }) => [name, name]), set.name);
  fill("segmenter", choices, systems[0].name);
  fill("compare", [["", "nothing"], ...choices], systems[1]?.name);
  fill("trace", traces.map((item) => [item.name, scoreOf(set, item) + item.name]), trace?.name);
  for (const id of ["benchmark", "segmenter", "compare"]) byId(id).parentNode.hidden = !set.board;
  Object.assign(byId("board"), { hidden: !set.board, href: set.board ?? "" });
  if (byId("find").value !== find) byId("find").value = find;
  for (const id of ["source", "context"]) byId(id).checked = view.has(id);
  byId("previous").disabled = traces.indexOf(trace) <= 0;
  byId("next").disabled = trace === traces.at(-1);
  byId("order").textContent = [
    set.board && (systems[1] ? "Those on which the two differ most come first." : "The worst come first."),
    find && `The search finds ${traces.length} of ${all.length}.`,
  ].filter(Boolean).join(" ");
  byId("view").hidden = !trace;
  Object.assign(byId("nothing"), { hidden: !!trace, textContent: find ? "No trace has this text." : "There are no traces." });
  if (trace) showTrace(set, systems, trace, pattern);
}

function showTrace(set, systems, trace, pattern) {
  const own = systems.flatMap((system, at) => trace.answers[at].columns
    .toSorted((a, b) => a.errors[0].gold - b.errors[0].gold)
    .map((column, gold, all) => ({
      ...column, title: titleOf(system) + (all.length > 1 ? ` on the spans of ${goldName(trace, gold)}` : ""),
    })));
  const golds = trace.gold.map((gold) => ({ ...gold, title: trace.gold.length > 1 ? `Annotator ${gold.name}` : "Gold" }));
  const columns = [...golds, ...own];
  byId("question").hidden = !trace.question;
  byId("question").lastChild.textContent = trace.question;
  byId("source").parentNode.hidden = !trace.formulas.length;
  byId("marks").textContent = Object.entries(data.marks)
    .filter(([mark]) => systems.some((system) => system.marks?.includes(mark))).map((entry) => entry.join(" ")).join(" ");
  byId("counts").replaceChildren(...systems.flatMap((system, at) => remarks(system, trace, trace.answers[at])));
  byId("heads").replaceChildren(...columns.map(({ title, cuts }) =>
    element("div", "", element("b", "", title), element("small", "", counted(cuts.length + 1, "segment")))));
  byId("view").style.setProperty("--columns", columns.length);
  fitColumns();

  const hits = pattern ? [...trace.text.matchAll(pattern)].map((hit) => [hit.index, hit.index + hit[0].length]) : [];
  const rows = rowsOf(trace, columns, set.tolerance ?? 0, view.has("source") ? [] : trace.formulas, hits);
  replaceChildren(byId("rows"), rows.map((row) => row.node));
  showChips(columns, rows);
  const filters = ["label", "errors"].filter((key) => view.has(key));
  const passes = (row) => filters.length ? filters.every((key) => row[key].has(view.get(key))) : row.hit;
  matches = rows.filter(passes).map((row) => row.node);
  for (const node of matches) node.classList.add("match");
  byId("rows").classList.toggle("filtered", filters.length > 0 && !view.has("context"));
  byId("matches").hidden = !filters.length && !pattern;
  byId("context").parentNode.hidden = !filters.length;
  byId("position").textContent = counted(matches.length, "match", "matches");
  current = -1;
}

// The segmenter's errors in words, against each annotator.
function remarks(system, trace, answer) {
  const lines = answer.columns.flatMap((column) => column.errors ?? []).sort((a, b) => a.gold - b.gold)
    .map(({ gold, missed, extra, wrong }) => {
      const parts = [
        missed && `misses ${counted(missed.length, "boundary", "boundaries")} and adds ${extra.length}`,
        wrong && `has ${counted(Object.keys(wrong).length, "wrong label")}`,
      ].filter(Boolean);
      return parts.length && `${parts.join(", and ")}, against ${goldName(trace, gold)}.`;
    });
  return [answer.error && `failed on this trace: ${answer.error}`, system.note && `is unranked: ${system.note}.`, ...lines]
    .filter(Boolean).map((line) => element("li", "", element("b", "", titleOf(system)), ` ${line}`));
}

// A chip counts its label's segments in each column, or the rows with its kind of error.
function showChips(columns, rows) {
  const focused = document.activeElement.closest("#chips button")?.value;
  const chip = (key, value, className, name, count, title) => Object.assign(
    element("button", className, `${name} `, element("b", "", count)),
    { title, value: key + value, ariaPressed: view.get(key) === value, onclick: () => {
      go({ label: "", errors: "", [key]: view.get(key) === value ? "" : value });
      jump(1);
    } });
  const labelled = columns.filter((column) => column.labels.length), chips = [];
  for (const [kind, name] of Object.entries(ERRORS)) {
    const count = rows.filter((row) => row.errors.has(kind)).length;
    if (count || view.get("errors") === kind) chips.push(chip("errors", kind, kind, name, count, "Rows with this error"));
  }
  data.labels.forEach((label, number) => {
    const counts = labelled.map((column) => column.labels.filter((own) => own === number).length);
    if (!label.name || !(counts.some(Boolean) || view.get("label") === label.name)) return;
    const title = labelled.map((column, at) => `${column.title}: ${counts[at]}`).join(", ");
    chips.push(tinted(chip("label", label.name, "", label.name, counts.join(" | "), title), label));
  });
  replaceChildren(byId("chips"), chips);
  byId("hint").hidden = !chips.length;
  chips.find(({ value }) => value === focused)?.focus({ preventScroll: true });
}

function jump(by) {
  if (!matches.length) return;
  matches[current]?.classList.remove("current");
  current = (Math.max(current + by, -1) + matches.length) % matches.length;
  matches[current].classList.add("current");
  matches[current].scrollIntoView({ block: "center" });
  byId("position").textContent = `${current + 1} of ${counted(matches.length, "match", "matches")}`;
}

function fitColumns() {
  const count = byId("heads").childElementCount;
  byId("view").classList.toggle("stacked", count > 1 && byId("view").clientWidth < count * NARROWEST_COLUMN);
}

// Another benchmark keeps whichever of the segmenters and the trace it has too.
byId("benchmark").onchange = ({ target }) => {
  const { systems, traces } = data.sets[target.selectedIndex];
  const kept = (key, items) => items.find(({ name }) => name === view.get(key))?.name;
  go({
    benchmark: target.value, segmenter: kept("segmenter", systems), compare: kept("compare", systems),
    trace: kept("trace", traces), label: "",
  });
};
for (const id of ["segmenter", "compare", "trace"]) byId(id).onchange = () => go({ [id]: byId(id).value });
for (const id of ["source", "context"]) byId(id).onchange = () => {
  const place = current;
  go({ [id]: byId(id).checked && "1" }, "replaceState");
  if (place >= 0) jump(place + 1);
};
for (const [id, by] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => go({ trace: byId("trace").options[byId("trace").selectedIndex + by].value });
  byId(`${id}-match`).onclick = () => jump(by);
}
byId("find").oninput = () => go({ find: byId("find").value }, "replaceState");
byId("controls").onsubmit = (event) => {
  event.preventDefault();
  jump(1);
};
addEventListener("resize", fitColumns);
addEventListener("hashchange", show);
show();
