// Runs the widgets that book/states.py has drawn ahead, and enlarges figures.

function runExplorer(explorer) {
  const panels = JSON.parse(explorer.querySelector("script").textContent);
  const form = explorer.querySelector("form");
  const screen = explorer.querySelector(".screen");
  const fields = [...form.elements];
  let latest;

  function nameSliderPositions() {
    for (const slider of form.querySelectorAll("[type=range]")) {
      const label = JSON.parse(slider.dataset.labels)[slider.value];
      slider.nextElementSibling.textContent = label;
      slider.setAttribute("aria-valuetext", label);
    }
  }

  async function show() {
    nameSliderPositions();
    const state = fields.map((field) => (field.type === "checkbox" ? +field.checked : field.value));
    const panel = (latest = document.createElement("div"));
    panel.innerHTML = panels[state.join(",")];
    // The old panel stays until the new figure is there, so that the page does not jump.
    await Promise.allSettled([...panel.querySelectorAll("img")].map((image) => image.decode()));
    if (panel !== latest) return;
    screen.replaceChildren(...panel.childNodes);
    makeEnlargeable(screen);
  }

  form.addEventListener("input", show);
  form.addEventListener("submit", (event) => event.preventDefault());
  nameSliderPositions();
}

function enlarge(image) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.innerHTML = "<button>Close</button>";
  dialog.append(Object.assign(new Image(), { src: image.src, alt: image.alt }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function makeEnlargeable(root) {
  for (const image of root.querySelectorAll("img:not(a img)")) {
    image.tabIndex = 0;
    image.title = "Enlarge";
    image.addEventListener("click", () => enlarge(image));
    image.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or the same key would press Close
      enlarge(image);
    });
  }
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".explorer").forEach(runExplorer);
  makeEnlargeable(document.querySelector("article"));
});
