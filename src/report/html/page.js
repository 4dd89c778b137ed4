"use strict";

for (const button of document.querySelectorAll("button.copy")) {
  button.addEventListener("click", async () => {
    const code = button.closest(".block").querySelector("code");
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      // Pages that are not served securely have no clipboard object.
      getSelection().selectAllChildren(code);
      document.execCommand("copy");
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1200);
  });
}

// One cell of a board is 100 units.
function drawScene(holder) {
  const scene = JSON.parse(holder.dataset.scene);
  const board = holder.querySelector(".board");
  board.innerHTML = "<svg role='img' aria-label='The board'></svg>";
  const svg = board.firstChild;
  const add = (parent, name, attributes, text = "") => {
    const element = parent.appendChild(document.createElementNS(svg.namespaceURI, name));
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.textContent = text;
    return element;
  };
  const spots = scene.spots.map((spot) => ({ ...spot, x: spot.x * 100, y: spot.y * 100 }));
  const margin = scene.square ? 52 : 100;
  const [[left, width], [top, height]] = ["x", "y"].map((axis) => {
    const values = spots.map((spot) => spot[axis]);
    return [Math.min(...values) - margin, Math.max(...values) - Math.min(...values) + 2 * margin];
  });
  svg.setAttribute("viewBox", [left, top, width, height].join(" "));

  for (const [from, to, blue] of scene.arrows) {
    const [dx, dy] = [spots[to].x - spots[from].x, spots[to].y - spots[from].y];
    const tip = Math.hypot(dx, dy) - 48;
    add(svg, "path", {
      class: blue ? "arrow blue" : "arrow",
      d: `M0 0H${tip}m-14 -11l14 11l-14 11`,
      transform: `translate(${spots[from].x} ${spots[from].y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`,
    });
  }
  for (const { x, y, label, blue } of spots) {
    const size = scene.square ? 48 : 43;
    const half = label.length > 2 ? 62 : size;
    const shape = { x: x - half, y: y - size, width: 2 * half, height: 2 * size, rx: scene.square ? 6 : size };
    add(svg, "rect", { class: blue ? "spot blue" : "spot", ...shape });
    add(svg, "text", { x, y, "font-size": 38 }, label);
  }

  const pieces = add(svg, "g", {});
  const [back, slider, next] = holder.querySelector(".controls").children;
  slider.max = scene.frames.length - 1;
  const show = (step) => {
    const frame = scene.frames[step];
    const crowd = spots.map(() => 0);
    pieces.replaceChildren();
    for (const [at, label, direction, active] of frame.pieces) {
      let { x, y } = spots[at];
      if (!scene.square) {
        // On a corner of the cell, so that its number shows; a crowd lines up below it.
        const isWide = spots[at].label.length > 2;
        x += isWide ? 56 * crowd[at]++ - 84 : 40;
        y += isWide ? 62 : -40;
      }
      const piece = add(pieces, "g", { class: active ? "piece active" : "piece", transform: `translate(${x} ${y})` });
      if (direction) add(piece, "path", { d: "M0 -45l12 19h-24z", transform: `rotate(${45 - 45 * direction})` });
      add(piece, "circle", { r: scene.square ? 25 : 31 });
      add(piece, "text", { "font-size": scene.square ? 24 : 38 }, label);
    }
    holder.querySelector(".caption").textContent = frame.caption;
    slider.value = step;
    back.disabled = step === 0;
    next.disabled = step === scene.frames.length - 1;
  };
  back.addEventListener("click", () => show(slider.valueAsNumber - 1));
  next.addEventListener("click", () => show(slider.valueAsNumber + 1));
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  show(0);
}

document.querySelectorAll(".scene").forEach(drawScene);
