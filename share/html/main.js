import { button, fill, html } from "./dom.js";
import { secondsText } from "./format.js";
import { runSize } from "./overview.js";
import { acrossSections, runSections } from "./sections.js";
import { RunSelection } from "./selection.js";

function themeButton() {
  const { dataset } = document.documentElement;
  const system = window.matchMedia("(prefers-color-scheme: dark)");
  const setTheme = (isDark) => {
    dataset.theme = isDark ? "dark" : "light";
    toggle.textContent = isDark ? "Light" : "Dark";
  };
  const toggle = button("", () => setTheme(dataset.theme !== "dark"), { id: "theme", title: "Switch the colours" });
  system.addEventListener("change", () => setTheme(system.matches));
  setTheme(system.matches);
  return toggle;
}

function runPicker(runs, onPick) {
  const option = (run, index) => {
    const text = `${index + 1}. ${run.facts.label}, ${runSize(run)}, ${secondsText(run.facts.wall_s)}`;
    return html("option", { value: index, selected: index === runs.length - 1 }, text);
  };
  const select = html("select", { onchange: () => onPick(runs[select.value]) }, runs.map(option));
  return html("label", { class: "run-picker" }, "The rest of this page is about run", select);
}

function showPage(page) {
  const across = acrossSections(page);
  const links = html("nav", { "aria-label": "Sections" });
  const chip = html("span", { id: "selection", role: "status" });
  const details = html("div");
  const footer = html("footer");
  const showRun = (run) => {
    const selection = new RunSelection(run);
    const sections = runSections(selection);
    const clear = () => selection.choose({ lanes: null, slices: null });
    selection.watch(() =>
      fill(chip, !selection.isWhole && button(selection.text, clear, { title: "Clear the selection" })),
    );
    const link = (section) => html("a", { href: `#${section.id}` }, section.getAttribute("aria-label"));
    fill(links, [...across, ...sections].map(link));
    fill(details, sections);
    fill(footer, `${run.footer} Written by perf-analyze ${page.version}.`);
    document.title = `${run.facts.label}, ${runSize(run)} - perfint`;
  };
  const bar = html("header", { class: "bar" }, html("b", {}, "perfint"), links, chip, themeButton());
  const picker = page.runs.length > 1 && runPicker(page.runs, showRun);
  const programs = [...new Set(page.runs.map((run) => run.facts.program))].join(", ");
  const title = picker && html("p", { class: "title" }, `${page.runs.length} runs of ${programs}`);
  document.body.append(bar, html("main", {}, title, across, picker, details, footer));
  showRun(page.runs.at(-1));
}

showPage(JSON.parse(document.getElementById("data").textContent));
