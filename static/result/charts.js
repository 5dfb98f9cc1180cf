// Draws the figures given to templates/result/plotly.html in the page's `.chart` elements, in order.

const CONFIG = { displayModeBar: false, showSendToCloud: false };
const charts = JSON.parse(document.getElementById("result-charts").textContent);

const script = document.createElement("script");
script.src = document.querySelector("[data-plotly]").dataset.plotly;
script.addEventListener("load", () => {
  const style = getComputedStyle(document.body);
  const font = { family: style.fontFamily, color: style.getPropertyValue("--muted"), size: 12 };
  document.querySelectorAll(".chart").forEach((place, i) => {
    const { data, layout } = charts[i].figure;
    window.Plotly.newPlot(place, data, { ...layout, font }, CONFIG);
    new ResizeObserver(() => window.Plotly.Plots.resize(place)).observe(place);
  });
});
// Plotly takes a while to load and run, so it waits until the rest is on the screen.
requestAnimationFrame(() => setTimeout(() => document.head.append(script), 300));
