// Draws the summary of a suite: a plot of each case's ratio and interval, and a table of the cases.

const kSuitePlot = { width: 900, left: 260, right: 888, top: 6, rowHeight: 18, axisHeight: 36, maxLabelLength: 40 };
// The plot clips a bound beyond this factor, so that one wide interval does not shrink the others.
const kMaxBoundFactor = 4;

const getOutcomeClass = ({ outcome, gate }) =>
  gate === "failed" || !/^(faster|same|identical|inconclusive|ok)$/.test(outcome) ? "bad" : outcome === "faster" ? "good" : null;

function plotSuiteRatios(rows, onSelect) {
  const { width, left, right, top, rowHeight, axisHeight, maxLabelLength } = kSuitePlot;
  const getLogDistance = (ratio) => (ratio > 0 ? Math.abs(Math.log(ratio)) : 0);
  const valueDistance = getMax([0.02, ...rows.map((row) => getLogDistance(row.ratio))]);
  const boundDistance = getMax(rows.flatMap((row) => [row.low, row.high]).map(getLogDistance));
  const logHalfWidth = 1.05 * Math.max(valueDistance, Math.min(boundDistance, kMaxBoundFactor * valueDistance));
  const x = (ratio) => left + ((right - left) * (1 + Math.max(-1, Math.min(Math.log(ratio) / logHalfWidth, 1)))) / 2;
  const bottom = top + rows.length * rowHeight;

  function drawRow(row, index) {
    const y = top + (index + 0.5) * rowHeight;
    const label = row.name.length > maxLabelLength ? `\u2026${row.name.slice(1 - maxLabelLength)}` : row.name;
    const select = () => onSelect(row);
    const actions = { role: "link", tabindex: 0, click: select, keydown: (event) => event.key === "Enter" && select() };
    return makeSvg("g", { class: getOutcomeClass(row), ...(row.result == null ? {} : actions) },
      makeSvg("title", {}, `${row.name}: ${formatNumber(row.ratio, 5)}`),
      makeSvg("rect", { x: 0, y: y - rowHeight / 2, width, height: rowHeight }),
      makeSvg("text", { x: left - 8, y: y + 4, "text-anchor": "end" }, label),
      row.low != null && makeSvg("line", { x1: x(row.low), x2: x(row.high ?? Infinity), y1: y, y2: y }),
      makeSvg("circle", { cx: x(row.ratio), cy: y, r: 3.5 }));
  }

  const ticks = [-0.9, -0.45, 0, 0.45, 0.9].map((fraction) => Math.exp(fraction * logHalfWidth));
  return makeSvg("svg", { viewBox: `0 0 ${width} ${bottom + axisHeight}`, "aria-label": "The ratio of each case" },
    ticks.flatMap((tick) => [
      makeSvg("line", { class: tick === 1 ? "roof" : "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
      makeSvg("text", { x: x(tick), y: bottom + 14, "text-anchor": "middle" }, formatNumber(tick))]),
    makeSvg("text", { x: x(1), y: bottom + 30, "text-anchor": "middle" }, "\u2190 faster, slower \u2192"),
    rows.map(drawRow));
}

function drawSuite(showResult) {
  const { cases, case_count: caseCount, geomean, low, high } = report.suite;
  function selectCase(row) {
    showResult(results[row.result]);
    (document.querySelector("#differences, #nodes") ?? document.querySelector("h1")).scrollIntoView();
  }
  const plottedCases = cases.filter((row) => row.ratio != null && row.outcome !== "identical");
  const identicalCount = cases.filter((row) => row.outcome === "identical").length;
  const makeTimeColumn = (title, key) => (
    { title, value: (row) => results[row[key]]?.time.median, format: (time) => (time == null ? "" : formatTime(time)) });
  const interval = low == null ? "" : `, 95% interval ${formatNumber(low, 5)} to ${high == null ? "inf" : formatNumber(high, 5)}`;
  const labels = Object.entries(context.labels).map(([key, value]) => `${key}=${value}`);
  return makeSection("suite", `Suite of ${caseCount} ${caseCount === 1 ? "case" : "cases"}`,
    makeHtml("p", {}, [context.date, context.host, ...labels].filter(Boolean).join(" \u00b7 ")),
    geomean != null && makeHtml("p", {}, `Geomean ${formatNumber(geomean, 5)}${interval}. `,
      identicalCount > 0 && `The plot omits the ${identicalCount} with identical code. `, "Select a case to see its nodes."),
    plottedCases.length > 0 && makeHtml("div", { class: "scroll" },
      plotSuiteRatios([{ name: "geomean", outcome: "ok", ratio: geomean, low, high }, ...plottedCases], selectCase)),
    makeTable([
      { title: "case", value: (row) => row.name, isText: true },
      ...(geomean == null ? [makeTimeColumn("time", "result")]
        : [makeTimeColumn("baseline", "baseline"), makeTimeColumn("candidate", "result"), ...makeRatioColumns(cases).slice(0, 2)]),
      { title: "outcome", value: (row) => row.outcome, isText: true,
        format: (outcome, row) => makeHtml("span", { class: getOutcomeClass(row) }, outcome) },
      ...(report.gates.length > 0 ? [{ title: "gate", value: (row) => row.gate ?? "", format: renderVerdict, isText: true }] : []),
    ], cases, { onSelect: selectCase }));
}

if (report.suite) {
  pageHooks.leading.push(drawSuite);
  pageHooks.getInitialResult = () => results[report.suite.cases[0]?.result ?? 0];
}
