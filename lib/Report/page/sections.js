// Builds the sections of the page from the JSON report.

const readData = (id) => JSON.parse(document.getElementById(id).textContent);
const report = readData("report");
const sources = new Map(Object.entries(readData("sources")));
const { context, results } = report;

// The other scripts in this directory extend the page here. Each function in a list returns
// elements, or null if it has nothing to show.
const pageHooks = {
  leading: [], // Called with the function that shows a result; drawn first.
  report: [], // Drawn after the comparisons.
  result: [], // Called with the result; drawn after its nodes.
  node: [], // Called with the result and the selected node, which at first is the slowest.
  nodeColumns: [], // Called with the result; returns columns for the table of nodes.
  getInitialResult: () => results[report.comparisons[0]?.candidate ?? 0],
  resultsSortColumn: null,
};
const runHooks = (hooks, ...values) => hooks.flatMap((hook) => hook(...values) || []);

const getLine = (node) => Number(node.location.match(/:(\d+):\d+$/)?.[1]) || null;
const sumNodeTimes = (nodes) => nodes.reduce((sum, node) => sum + node.time.median, 0);
const getSpread = ({ time }) => divide(time.std, time.mean);
const describeResult = (result) =>
  (result.case ? result.name : [`@${result.function}`, result.variant, result.shapes].filter(Boolean).join("  "));
const describeBriefly = (result) =>
  (!result.case && [result.variant, result.shapes].filter(Boolean).join("  ")) || describeResult(result);
const renderVerdict = (verdict) => makeHtml("span",
  { class: /^(faster|match|passed)$/.test(verdict) ? "good" : /^(slower|differ|failed)$/.test(verdict) ? "bad" : null }, verdict);

const kTimeColumns = [
  { title: "time", value: (row) => row.time.median, format: (time, row) => (row.resolved === false ? "~" : "") + formatTime(time) },
  { title: "spread", value: getSpread, format: formatPercent },
];
const kRateColumns = [["GFLOP/s", "flop_rate"], ["GB/s", "byte_rate"]].map(([title, key]) => (
  { title, value: (row) => divide(row[key], 1e9), format: (rate) => formatNumber(rate) }));

function makeRatioColumns(rows) {
  const plot = plotIntervals(rows);
  const formatRatio = (ratio) => formatNumber(ratio, 5);
  return [
    { title: "ratio", value: (row) => row.ratio, format: formatRatio },
    { title: "95% interval", value: (row) => row.low, format: (low, row) => (low == null ? "?" : `${formatRatio(low)} to ${row.high == null ? "inf" : formatRatio(row.high)}`) },
    { title: "\u2190 faster, slower \u2192", value: (row) => row.ratio, format: (_, row) => plot(row) },
    { title: "verdict", value: (row) => row.verdict, format: renderVerdict, isText: true },
  ];
}

function drawResults(onSelect) {
  return makeSection("results", "Results", makeHtml("p", {}, "Select a row to see it below."), makeTable([
    { title: "result", value: describeBriefly, isText: true },
    { ...kTimeColumns[0], sortsAscending: true, format: (time, result) => (result.failure ? result.status : formatTime(time)) },
    kTimeColumns[1], ...kRateColumns], results, { onSelect, sortColumn: pageHooks.resultsSortColumn }));
}

// Plots the time against the one size that varies, or else against the bytes.
function drawSweep() {
  const timed = results.filter((result) => result.status === "ok" && result.time.median > 0);
  const getSizes = (result) => Object.values(result.dims);
  const varyingDims = Object.keys(timed[0]?.dims ?? {})
    .filter((name) => timed.some((result) => result.dims[name] !== timed[0].dims[name]));
  if (varyingDims.length === 0) return null;
  const isOneSize = timed.every((result) => varyingDims.every((name) => result.dims[name] === result.dims[varyingDims[0]]));
  const curves = new Map();
  for (const result of timed) {
    const size = isOneSize ? result.dims[varyingDims[0]] : (result.bytes ?? getMax(getSizes(result)));
    const name = result.variant ?? "";
    if (size > 0) curves.set(name, [...(curves.get(name) ?? []), { size, time: result.time.median, label: describeResult(result) }]);
  }
  return curves.size > 0 &&
    makeSection("sweep", "Shapes", plotSweep(curves, isOneSize ? varyingDims.join(" = ") : "bytes of the arguments and results"));
}

function drawComparisons() {
  const rows = report.comparisons;
  const gates = report.gates.map((gate) =>
    makeHtml("p", {}, `${gate.option} for ${describeResult(results[gate.result])}: `, renderVerdict(gate.outcome)));
  if (rows.length === 0) return gates.length > 0 && makeSection("comparisons", "Gates", gates);
  return makeSection("comparisons", "Comparisons", makeTable([
    { title: "candidate", value: (row) => describeBriefly(results[row.candidate]), isText: true },
    { title: "against", value: (row) => results[row.baseline].variant, isText: true },
    { title: "outputs", value: (row) => row.outputs, format: renderVerdict, isText: true },
    ...makeRatioColumns(rows)], rows), gates);
}

function drawDifferences(result) {
  const comparison = report.comparisons.find((entry) => results[entry.candidate] === result);
  if (!comparison?.nodes.length) return null;
  const columns = ["baseline", "candidate"].flatMap((side) => {
    const names = new Map(results[comparison[side]].nodes.map((node) => [node.id, node.name]));
    return [
      { title: side, value: (row) => row[side].map((id) => names.get(id)).join(", "), isText: true },
      { title: "time", value: (row) => row[`${side}_time`], format: (time) => formatTime(time) }];
  });
  return makeSection("differences", "Nodes against the baseline",
    makeTable([...columns, ...makeRatioColumns(comparison.nodes)], comparison.nodes));
}

function drawSummary(result) {
  const { time, settings, phases } = result;
  const machine = [context.gpu?.name ?? context.cpu, result.remote && `on ${result.remote}`].filter(Boolean).join(" ");
  const parts = phases && ["copy_in", "compute", "copy_out"].map((name) => `${name.replace("_", " ")} ${formatTime(phases[name].median)}`);
  return [
    makeHtml("h1", {}, `${describeResult(result)}: ${result.failure ? result.status
      : result.stopped === "identical" ? "not timed; the code and data are identical" : `${formatTime(time.median)} per call`}`),
    makeHtml("p", {}, [result.model, result.schedule && `schedule ${result.schedule}`, machine,
      `threads ${settings.threads}`, `scope ${settings.scope}`, `repeat ${settings.repeat}`,
      `number ${settings.number}`, `warm-up ${settings.warmup}`,
      settings.fill !== "random" && `inputs filled with ${settings.fill}`].filter(Boolean).join(" \u00b7 ")),
    phases && makeHtml("p", {}, [...parts, `sync, launch and host ${formatTime(phases.rest)}`].join(" \u00b7 ")),
    result.check && makeHtml("p", {}, "Outputs: ", renderVerdict(result.check.outputs)),
    result.failure && makeHtml("p", { class: "bad" }, result.failure.message),
    ...result.notes.map((note) => makeHtml("p", { class: "note" }, `Note: ${note}`))];
}

function drawNodes(result, onSelect) {
  const getTimeFraction = (node) => divide(node.time.median, result.time.median);
  const hasLayers = result.nodes.some((node) => node.layer);
  const columns = [
    { title: "id", value: (node) => node.id, sortsAscending: true },
    { title: "node", value: (node) => node.name, isText: true },
    ...(hasLayers ? [{ title: "layer", value: (node) => node.layer ?? "", isText: true }] : []),
    { title: "line", value: getLine, sortsAscending: true },
    { title: "shapes", value: (node) => node.shapes, isText: true },
    { title: "calls", value: (node) => node.calls, format: (calls) => String(Number(calls.toFixed(2))) },
    ...kTimeColumns,
    { title: "share", value: getTimeFraction, format: formatPercent, isBar: true },
    ...kRateColumns,
    { title: "roofline", value: (node) => node.roofline, format: formatPercent },
    { title: "bound", value: (node) => node.bound, isText: true },
    { title: "headroom", value: (node) => node.headroom, format: (time) => formatTime(time) },
    ...runHooks(pageHooks.nodeColumns, result)];
  const [table, showAllButton] = makeTable(columns, result.nodes, { sortColumn: "time", onSelect });
  const matchSummary = makeHtml("output");
  function applyFilter() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = new Set(result.nodes.filter((node) => {
      const text = [node.name, node.layer, node.shapes, node.location].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    }));
    table.filterRows((node) => matches.has(node));
    const time = sumNodeTimes([...matches]);
    matchSummary.textContent = words.length === 0 ? "" :
      `${matches.size} of ${result.nodes.length} nodes: ${formatTime(time)}, ${formatPercent(divide(time, result.time.median))}`;
  }
  const filter = makeHtml("input",
    { type: "search", placeholder: "Filter by name, layer, shapes or location", "aria-label": "Filter the nodes", input: applyFilter });
  return makeSection("nodes", "Nodes", makeHtml("p", {}, filter, matchSummary), table, showAllButton,
    makeHtml("p", {}, result.interference != null && `Interference: ${formatTime(result.interference)}. `,
      `Unattributed: ${formatTime(result.unattributed)}. Select a row to see its samples and its line.`));
}

function drawSource(result) {
  const lines = sources.get(result.model);
  if (!lines || result.nodes.length === 0) return null;
  const fractionsByLine = new Map();
  for (const node of result.nodes)
    fractionsByLine.set(getLine(node), (fractionsByLine.get(getLine(node)) ?? 0) + (divide(node.time.median, result.time.median) ?? 0));
  const rows = lines.map((text, index) => {
    const fraction = fractionsByLine.get(index + 1);
    return makeHtml("tr", {}, makeHtml("td", getBarAttributes(fraction), fraction == null ? "" : formatPercent(fraction)),
      makeHtml("td", {}, String(index + 1)), makeHtml("td", { class: "text" }, text));
  });
  return makeSection("source", "Source", makeHtml("div", { class: "scroll" }, makeHtml("table", {}, makeHtml("tbody", {}, rows))));
}

function drawResult(result) {
  const samples = makeHtml("section", { id: "samples" });
  const showSamples = (name, time) => samples.replaceChildren(makeHtml("h2", {}, `Samples of ${name}`), plotSamples(time));
  if (result.time.median != null) showSamples("the function", result.time);
  const source = drawSource(result);
  const nodeDetails = makeHtml("div");
  const showDetails = (node) => nodeDetails.replaceChildren(...runHooks(pageHooks.node, result, node));
  const slowestNode = result.nodes.reduce((a, b) => (b.time.median > a.time.median ? b : a), result.nodes[0]);
  if (slowestNode) showDetails(slowestNode);
  function selectNode(node) {
    showDetails(node);
    showSamples(`node ${node.id}`, node.time);
    showLine(node);
  }
  function showLine(node) {
    const line = source?.querySelector("tbody").children[getLine(node) - 1];
    source?.querySelector(".selected")?.classList.remove("selected");
    line?.classList.add("selected");
    if (line) line.closest(".scroll").scrollTop = line.offsetTop - 40;
  }
  // The listing can scroll only after it is attached to the document.
  if (source) queueMicrotask(() => showLine(slowestNode));
  const plottedNodes = result.nodes.filter((node) => node.roofline != null && node.flop_rate > 0 && node.bytes > 0);
  const roofline = context.peaks && plottedNodes.length > 0 && makeSection("roofline", "Roofline",
    plotRoofline(plottedNodes, context.peaks, result.time.median),
    makeHtml("p", {}, "Size shows time. Blue is bound by compute, orange by memory."));
  return populateElement(makeHtml("div"), {}, [
    drawSummary(result), drawDifferences(result), drawGroups(result), drawLayers(result, selectNode),
    result.nodes.length > 0 && drawNodes(result, selectNode), ...runHooks(pageHooks.result, result), nodeDetails,
    makeHtml("div", { class: "pair" }, roofline, samples), source]);
}
