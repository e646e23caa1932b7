// Draws the winner of a sweep, its ranking, and a heat map of two knobs.

// Returns the results of each sweep, ranked ones first. There is one sweep for each shape.
function listSweeps() {
  const sweeps = new Map();
  for (const result of results) {
    const key = result.shapes;
    if (result.variant == null) continue;
    if (sweeps.has(key)) sweeps.get(key).push(result);
    else sweeps.set(key, [result]);
  }
  const getOrder = (result) => result.rank_time ?? Number.MAX_VALUE;
  return [...sweeps.values()].filter((sweep) => sweep.some((result) => result.rank != null))
    .map((sweep) => sweep.sort((a, b) => getOrder(a) - getOrder(b)));
}

const comparisonsByCandidate = new Map(report.comparisons.map((row) => [results[row.candidate], row]));

function drawWinner(sweep) {
  const winner = sweep.find((result) => result.winner);
  if (!winner) return [];
  const formatGain = (name, ratio, low, high) => `${formatNumber(ratio, 3)}\u00d7 as fast as ${name}` +
    (low > 0 && high > 0 ? ` (95% interval ${formatNumber(low, 3)} to ${formatNumber(high, 3)})` : "");
  const details = [`@${winner.function}`, winner.shapes, `${formatTime(winner.rank_time)} per call`];
  const gain = comparisonsByCandidate.get(winner);
  const scriptGain = comparisonsByCandidate.get(sweep.find((result) => result.search?.script_default && result.search.confirmed));
  if (gain?.ratio && results[gain.baseline].is_baseline)
    details.push(formatGain("the baseline", 1 / gain.ratio, divide(1, gain.high), divide(1, gain.low)));
  else if (scriptGain?.ratio && results[scriptGain.baseline] === winner)
    details.push(formatGain("the script's own values", scriptGain.ratio, scriptGain.low, scriptGain.high));
  if (winner.tied) details.push("tied with other variants");
  if (winner.search) details.push(`searched ${sweep.filter((result) => result.search).length} of ${winner.search.combinations} combinations`,
    winner.search.confirmed ? "confirmed on fresh samples" : "not confirmed");
  return [makeHtml("h1", { id: "winner" }, `Winner: ${winner.variant}`), makeHtml("p", {}, details.filter(Boolean).join(" \u00b7 "))];
}

function drawRanking(sweep, showResult) {
  const getComparison = (result) => comparisonsByCandidate.get(result) ?? {};
  const getStatus = (result) => {
    if (result.failure) return result.status;
    if (result.is_baseline) return "baseline";
    return result.search?.confirmed === false ? "dropped" : (getComparison(result).verdict ?? "");
  };
  return makeSection("ranking", "Ranking", makeTable([
    { title: "rank", value: (result) => result.rank, sortsAscending: true, format: (rank, result) => (rank == null ? "-" : `${rank}${result.tied ? "=" : ""}`) },
    { title: "variant", value: (result) => result.variant, isText: true },
    { title: "time", value: (result) => result.rank_time, sortsAscending: true, format: (time) => (time == null ? "" : formatTime(time)) },
    { title: "ratio", value: (result) => getComparison(result).ratio, sortsAscending: true, format: (ratio) => (ratio == null ? "" : formatNumber(ratio)) },
    { title: "verdict", value: getStatus, format: renderVerdict, isText: true },
  ], sweep, { onSelect: showResult }));
}

// Each cell shows the fastest variant that has its two values, whatever its other knobs are.
function drawHeatMap(sweep, showResult) {
  const compareValues = (a, b) => (Number(a) - Number(b)) || a.localeCompare(b, "en", { numeric: true });
  const getValue = (result, knob) => (Object.hasOwn(result.params, knob) ? String(result.params[knob]) : null);
  const listValues = (knob) => [...new Set(sweep.map((result) => getValue(result, knob)))].filter((value) => value != null).sort(compareValues);
  const getBestTime = (knob, value) => sweep.find((result) => getValue(result, knob) === value).rank_time ?? 0;
  // The first knobs are those whose worst value costs the most.
  const knobs = [...new Set(sweep.flatMap((result) => Object.keys(result.params)))].filter((knob) => listValues(knob).length > 1)
    .map((knob) => [knob, getMax(listValues(knob).map((value) => getBestTime(knob, value)))])
    .sort(([, a], [, b]) => b - a).map(([knob]) => knob);
  if (knobs.length < 2) return null;

  const fastestTime = sweep.find((result) => !result.is_baseline).rank_time;
  function makeCell(result) {
    if (!result) return makeHtml("td");
    const ratio = divide(result.rank_time, fastestTime);
    return makeHtml("td", { class: result.winner ? "winner" : null, style: ratio > 0 ? `--heat: ${Math.round(60 / ratio ** 2)}%` : null },
      makeHtml("button", { title: result.variant, click: () => showResult(result) },
        result.rank_time == null ? result.status : formatTime(result.rank_time, 3)));
  }
  const table = makeHtml("table");
  const [rowSelector, columnSelector] = ["rows", "columns"].map((label, index) => Object.assign(
    makeHtml("select", { "aria-label": `The knob of the ${label}`, change: drawCells }, knobs.map((knob) => makeHtml("option", {}, knob))),
    { selectedIndex: index }));
  function drawCells() {
    const [rowKnob, columnKnob] = [knobs[rowSelector.selectedIndex], knobs[columnSelector.selectedIndex]];
    const columnValues = listValues(columnKnob);
    table.replaceChildren(
      makeHtml("thead", {}, makeHtml("tr", {}, makeHtml("th", {}, `${rowKnob} \\ ${columnKnob}`), columnValues.map((value) => makeHtml("th", {}, value)))),
      makeHtml("tbody", {}, listValues(rowKnob).map((rowValue) => {
        const row = sweep.filter((result) => getValue(result, rowKnob) === rowValue);
        return makeHtml("tr", {}, makeHtml("td", {}, rowValue),
          columnValues.map((value) => makeCell(row.find((result) => getValue(result, columnKnob) === value))));
      })));
  }
  drawCells();
  return makeSection("heat-map", "Knobs", makeHtml("p", {}, "The best time for each ", rowSelector, " and ", columnSelector, ". A stronger color is faster."),
    makeHtml("div", { class: "scroll" }, table));
}

const sweeps = listSweeps();
if (sweeps.length > 0) {
  pageHooks.leading.push((showResult) => sweeps.flatMap((sweep) => [
    ...drawWinner(sweep), makeHtml("div", { class: "pair" }, drawRanking(sweep, showResult), drawHeatMap(sweep, showResult))]));
  pageHooks.getInitialResult = () => sweeps[0].find((result) => result.winner) ?? sweeps[0][0];
  pageHooks.resultsSortColumn = "time";
  // The table of comparisons follows the ranking too.
  const positions = new Map(sweeps.flat().map((result, position) => [result, position]));
  report.comparisons.sort((a, b) => positions.get(results[a.candidate]) - positions.get(results[b.candidate]));
}
