const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };

/** Plotly takes a while to load and run, so it waits until the trees are on the screen. */
export function drawCharts(section, charts) {
  const script = document.createElement("script");
  script.src = section.dataset.plotly;
  script.addEventListener("load", () => {
    const style = getComputedStyle(section);
    const font = { family: style.fontFamily, color: style.getPropertyValue("--muted"), size: 12 };
    section.querySelectorAll(".times-chart").forEach((place, i) => {
      const { data, layout } = charts[i].figure;
      window.Plotly.newPlot(place, data, { ...layout, font }, CONFIG);
    });
  });
  requestAnimationFrame(() => setTimeout(() => document.head.append(script), 300));
}
