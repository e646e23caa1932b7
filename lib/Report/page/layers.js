// Draws the groups of `--group-by`, and the tree of layers.

function drawGroups(result) {
  return result.groups?.length > 0 && makeSection("groups", "Groups", makeTable([
    { title: "group", value: (group) => group.name, isText: true },
    { title: "nodes", value: (group) => group.nodes.length },
    { title: "time", value: (group) => group.time, format: (time) => formatTime(time) },
    { title: "share", value: (group) => divide(group.time, result.time.median), format: formatPercent, isBar: true },
  ], result.groups, { sortColumn: "time" }));
}

// Splits a path as `getLayerPrefixes` does.
const splitLayer = (layer) => layer.split(layer.includes("/") ? "/" : /(?<=.)\.(?=\D)/);

function drawLayers(result, onSelect) {
  if (!result.nodes.some((node) => node.layer)) return null;
  const makeRow = (tag, attributes, name, detail, time) => {
    const fraction = divide(time, result.time.median);
    return makeHtml(tag, attributes, makeHtml("span", { class: "name" }, name), makeHtml("span", { class: "detail" }, detail),
      makeHtml("span", {}, formatTime(time)), makeHtml("span", getBarAttributes(fraction), formatPercent(fraction)));
  };

  // Returns the rows of the sublayers and of the nodes that have `depth` levels in common, slowest first.
  function drawLevel(nodes, depth) {
    const sublayers = new Map();
    const rows = [];
    const totalTime = sumNodeTimes(nodes);
    for (const node of nodes) {
      const name = splitLayer(node.layer ?? "(no layer)")[depth];
      if (name == null)
        rows.push([node.time.median, makeRow("button", { click: () => onSelect(node) }, node.name, node.shapes, node.time.median)]);
      else if (sublayers.has(name)) sublayers.get(name).push(node);
      else sublayers.set(name, [node]);
    }
    for (const [name, members] of sublayers) {
      const time = sumNodeTimes(members);
      const summary = makeRow("summary", { click: drawContents }, name, members.length === 1 ? "1 node" : `${members.length} nodes`, time);
      const details = makeHtml("details", { toggle: drawContents }, summary);
      // A model can have thousands of layers, so each is drawn when it first opens.
      function drawContents() {
        if (details.children.length === 1) populateElement(details, {}, drawLevel(members, depth + 1));
      }
      if (time > 0.8 * totalTime) {
        drawContents();
        details.open = true;
      }
      rows.push([time, details]);
    }
    return rows.sort(([a], [b]) => b - a).map(([, element]) => element);
  }
  return makeSection("layers", "Layers", makeHtml("div", { class: "scroll" }, drawLevel(result.nodes, 0)));
}
