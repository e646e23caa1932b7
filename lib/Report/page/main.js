// Assembles the page. This script runs last, after the others have added to `pageHooks`.

let resultElement = drawResult(pageHooks.getInitialResult());
function showResult(result) {
  const next = drawResult(result);
  resultElement.replaceWith(next);
  resultElement = next;
}
document.title = `${report.suite ? "Suite" : `@${results[0].function}`} \u00b7 bench-opt`;
populateElement(document.body, {}, [
  report.damage && makeHtml("p", { class: "bad" }, report.damage),
  ...runHooks(pageHooks.leading, showResult),
  !report.suite && results.length > 1 && makeHtml("div", { class: "pair" }, drawResults(showResult), drawSweep()),
  !report.suite && drawComparisons(), ...runHooks(pageHooks.report), resultElement]);
