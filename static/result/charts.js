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
    // A point does what its row's button in the chart's form does, even if that row is on another page.
    function pick({ points }) {
      const button = place.closest("form").querySelector("button[data-pick]");
      if (!button || points[0].customdata === null) return;
      const own = button.value;
      button.value = points[0].customdata;
      button.click();
      button.value = own;
    }
    if ("picks" in place.dataset) place.on("plotly_click", pick);
    new ResizeObserver(() => window.Plotly.Plots.resize(place)).observe(place);
  });
});

// Loading Plotly holds up the page for a moment. So it waits until a chart is in view or the user pauses.
let timer;
const load = () => script.isConnected || document.head.append(script);
function loadIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(load, milliseconds);
}
for (const kind of ["pointermove", "click", "keydown", "wheel"]) addEventListener(kind, () => loadIn(2000), { passive: true, capture: true });
requestAnimationFrame(() => loadIn(300));
const inView = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && load(), { rootMargin: "300px" });
document.querySelectorAll(".chart").forEach((place) => inView.observe(place));
