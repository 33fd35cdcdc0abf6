// Gives every Plotly figure on the page SVG and PNG buttons. The file is drawn in the browser, black on white
// whatever the theme, with the figure's caveats (layout.meta.caveats) printed above it.
(() => {
  if (window.awtslDownloads) return;
  window.awtslDownloads = true;

  const LINE_BREAK = "\x3cbr>"; // Streamlit drops a script that holds anything like a tag
  const axis = { gridcolor: "#e4e4e4", linecolor: "#444", automargin: true };
  const template = { layout: { font: { family: "Helvetica, Arial, sans-serif", color: "#111" }, xaxis: axis, yaxis: axis } };

  function download(plot, format) {
    const { data, layout } = JSON.parse(JSON.stringify({ data: plot.data, layout: plot.layout }));
    const { width, height } = plot.getBoundingClientRect();
    const caveats = layout.meta?.caveats ?? [];
    const top = caveats.length ? 8 + 14 * caveats.length : 0;
    Object.assign(layout, { template, paper_bgcolor: "#fff", plot_bgcolor: "#fff", updatemenus: [], sliders: [] });
    if (top) {
      layout.margin = { ...layout.margin, t: (layout.margin?.t ?? 24) + top };
      layout.title = { text: caveats.join(LINE_BREAK), font: { size: 10, color: "#555" }, x: 0.01, y: 1, yanchor: "top", pad: { t: 14 } };
    }
    const filename = (plot.closest("[aria-label]")?.ariaLabel ?? "figure").toLowerCase().replace(/[^a-z0-9]+/g, "-");
    const size = { width: Math.max(width, 480), height: height + top, scale: format === "png" ? 4 : 1 };
    return Plotly.downloadImage({ data, layout }, { format, filename, ...size });
  }

  document.addEventListener("pointerover", (event) => {
    const bar = event.target.closest?.(".js-plotly-plot")?.querySelector(".modebar");
    if (!bar || bar.querySelector("[data-download]")) return;
    const group = Object.assign(document.createElement("div"), { className: "modebar-group" });
    for (const format of ["svg", "png"]) {
      const button = Object.assign(document.createElement("button"), { className: "modebar-btn", textContent: format.toUpperCase() });
      button.dataset.download = format;
      button.style.cssText = "font: 600 11px sans-serif; color: #888; width: auto; padding: 0 5px; vertical-align: top";
      group.append(button);
    }
    bar.prepend(group);
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest?.("[data-download]");
    if (!button) return;
    const plot = button.closest(".js-plotly-plot") ?? document.querySelector(`${button.dataset.figure} .js-plotly-plot`);
    if (plot) download(plot, button.dataset.download);
  });
})();
