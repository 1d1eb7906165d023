// The parts that every page is made of. Text is only ever added as text.

import { request } from "./api.js";

export const $ = (id) => document.getElementById(id);

export function el(spec, properties, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

let toastTimer;
export function toast(message) {
  $("toast").hidePopover();
  $("toast").textContent = message;
  $("toast").showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").hidePopover(), 6000);
}

// A handler that shows its errors, and cannot be started twice.
export const acting = (work) => async (event) => {
  event.preventDefault();
  const control = event.submitter ?? event.currentTarget;
  control.disabled = true;
  try {
    await work(event);
  } catch (error) {
    toast(error.message);
  } finally {
    control.disabled = false;
  }
};

export const button = (spec, label, work) => el(spec, { type: "button", onclick: acting(work) }, label);

const waitingFaces = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting || !target.isConnected) waitingFaces.unobserve(target);
    if (isIntersecting) target.load().catch(() => (target.title = "This face has been erased."));
  }
});

export function face(path) {
  const canvas = el("canvas.face", { width: 160, height: 160 });
  canvas.load = async () => {
    const jpeg = await (await request("GET", `api/${path}/face`)).blob();
    canvas.getContext("2d").drawImage(await createImageBitmap(jpeg), 0, 0);
  };
  waitingFaces.observe(canvas);
  return canvas;
}

export function entry(spec, picture, title, lines, ...controls) {
  const text = el("div", {}, title, ...lines.map((line) => el("span.dim", {}, line)));
  return el(`${spec}.entry`, {}, picture, text, ...controls);
}

export function sheet(...children) {
  $("sheet").replaceChildren(...children.filter(Boolean), button("button", "Close", () => $("sheet").close()));
  if (!$("sheet").open) $("sheet").showModal();
}

// After a change, whichever page is open reads its data again.
export function changed(message) {
  $("sheet").close();
  toast(message);
  dispatchEvent(new Event("changed"));
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// The server refuses a face that looks like someone else unless the user insists.
export async function insisting(enrol) {
  const result = await enrol(false);
  const [doubt, canInsist] = result.refused?.split(/; if .*--force/) ?? [];
  if (canInsist === undefined) return result;
  return confirm(`${result.origin} ${doubt}. Enrol it anyway?`) ? enrol(true) : { ...result, refused: doubt };
}
