// Builds the sections for --counters and --explain.

function drawCounters(result) {
  if (!result.counters) return null;
  const rows = [{ name: `@${result.function}`, counters: result.counters }, ...result.nodes.filter((node) => node.counters)];
  const formatCounter = (event) => (count) =>
    event.endsWith("-clock") ? formatTime(divide(count, 1e9)) : formatNumber(count);
  return makeSection("counters", "Events per call", makeTable([
    { title: "id", value: (row) => row.id, format: (id) => String(id ?? ""), sortsAscending: true },
    { title: "node", value: (row) => row.name, isText: true },
    ...Object.keys(result.counters).map((event) => (
      { title: event, value: (row) => row.counters[event], format: formatCounter(event) }))], rows));
}

function describeInstructions(counts) {
  const mix = Object.entries(counts.mix).sort((first, second) => second[1] - first[1])
    .map(([category, count]) => `${count} ${category.replace("_", " ")}`);
  return `${counts.instructions} instructions (${mix.join(", ")}); spills ${counts.spills ?? "?"}, reloads ${counts.reloads ?? "?"}; ` +
    `inside loops: calls ${counts.calls_in_loops}, allocations ${counts.allocations_in_loops}.`;
}

function drawKernels(kernels) {
  return makeTable([
    { title: "kernel", value: (kernel) => kernel.name, isText: true },
    ...["registers", "local_bytes", "shared_bytes", "blocks", "threads_per_block"].map((key) => (
      { title: key.replaceAll("_", " "), value: (kernel) => kernel[key] })),
    { title: "theoretical occupancy", value: (kernel) => kernel.occupancy, format: formatPercent, isBar: true },
    { title: "limit", value: (kernel) => kernel.occupancy_limit, isText: true }], kernels);
}

function drawHotLoop(result, code) {
  const loop = code.hot_loop;
  const cycles = [
    loop.measured_cycles != null &&
      `${formatNumber(loop.measured_cycles, 3)} measured, at ${formatNumber(divide(result.code.clock_rate, 1e9), 3)} GHz`,
    loop.model && `${formatNumber(loop.model.cycles, 3)} by LLVM's model of ${loop.model.cpu}, in which the limit is ${loop.model.limit}`,
  ].filter(Boolean);
  const locations = [...new Set(loop.assembly.map((line) => line.location))].filter(Boolean);
  return [
    makeHtml("p", {}, `Hottest loop${loop.innermost ? "" : ", without its inner loops"}: ` +
      `${formatPercent(loop.share)} of the samples; ${describeInstructions(loop)}`),
    cycles.length > 0 && makeHtml("p", {}, `Cycles per iteration: ${cycles.join("; ")}.`),
    makeHtml("div", { class: "assembly" }, makeTable([
      { title: "samples", value: (line) => divide(line.samples, code.samples), format: (share) => (share ? formatPercent(share) : ""), isBar: true },
      { title: "line", value: (line) => Number(line.location.match(/\d+$/)), format: (line) => String(line || ""), sortsAscending: true },
      { title: "address", value: (line) => line.address, format: (address) => address.toString(16), sortsAscending: true },
      { title: "instruction", value: (line) => line.text, isText: true },
      { title: "note", value: (line) => line.note, isText: true }], loop.assembly)),
    ...locations.map((location) => makeHtml("p", {}, [location, result.code.source[location]].filter(Boolean).join(": ")))];
}

function drawCodeDetails(result, title, code) {
  const callees = Object.entries(code.callees).map(([name, share]) => `${formatPercent(share)} in ${name}`);
  return populateElement(makeHtml("div"), {}, [
    makeHtml("h2", {}, title),
    code.diagnosis && makeHtml("p", { class: "note" }, `Diagnosis: ${code.diagnosis}.`),
    code.instructions != null && makeHtml("p", {}, `${code.samples} samples. Code: ${describeInstructions(code)}`),
    callees.length > 0 && makeHtml("p", {}, `Samples outside the model: ${callees.join(", ")}.`),
    code.kernels && drawKernels(code.kernels), code.hot_loop && drawHotLoop(result, code)]);
}

// Shows the two sides of `result`'s comparison next to each other.
function drawCodeDifference(result) {
  const { baseline, baseline_node, candidate_node, changes } = result.code.difference;
  const drawSide = (side, id) => {
    const node = side.nodes.find((entry) => entry.id === id);
    return drawCodeDetails(side, [side.variant, node && `node ${node.id}`].filter(Boolean).join(", "), node?.code ?? side.code);
  };
  return makeSection("code-difference", "Code against the baseline",
    makeHtml("p", {}, `Difference: ${changes.join(", ") || "none in these counts"}.`),
    makeHtml("div", { class: "pair" }, drawSide(results[baseline], baseline_node), drawSide(result, candidate_node)));
}

function drawCode(result) {
  if (!result.code?.explained) return null;
  const rows = [{ name: `@${result.function}`, time: result.time, code: result.code }, ...result.nodes.filter((node) => node.code)];
  const drawRow = (row) => drawCodeDetails(result, row.id == null ? row.name : `Node ${row.id}: ${row.name}`, row.code);
  let details = drawRow(rows[0]);
  function selectRow(row) {
    const next = drawRow(row);
    details.replaceWith(next);
    details = next;
  }
  const formatCycles = (cycles) => formatNumber(cycles, 3);
  const cpuColumns = [
    ...["instructions", "vector_bits", "spills", "reloads"].map((key) => ({ title: key.replace("_", " "), value: (row) => row.code[key] })),
    { title: "cycles per iteration", value: (row) => row.code.hot_loop?.measured_cycles, format: formatCycles },
    { title: "model", value: (row) => row.code.hot_loop?.model?.cycles, format: formatCycles }];
  return makeHtml("div", {}, result.code.difference && drawCodeDifference(result), makeSection("code", "Code",
    makeTable([
      { title: "id", value: (row) => row.id, format: (id) => String(id ?? ""), sortsAscending: true },
      { title: "node", value: (row) => row.name, isText: true },
      { title: "time", value: (row) => row.time.median, format: (time) => formatTime(time) },
      ...(result.code.kernels ? [] : cpuColumns),
      { title: "findings", value: (row) => row.code.findings.join(", "), isText: true }],
    rows, { sortColumn: "time", onSelect: selectRow }),
    result.code.notes.map((note) => makeHtml("p", { class: "note" }, `Note: ${note}`)),
    makeHtml("p", {}, "Select a row to see its code."), details));
}

pageHooks.result.push(drawCounters, drawCode);
