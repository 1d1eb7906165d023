// A sighting in a list, and the sheet on which it is corrected.

import { call, get } from "./api.js";
import { acting, button, changed, el, entry, face, insisting, sheet } from "./parts.js";

export function when({ time, start }) {
  if (!time) return `no time, ${new Date(start * 1000).toISOString().slice(11, 19)} into the file`;
  const moment = new Date(time);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "medium" });
}

function summary(spec, sighting, place) {
  const { id, name, verdict, ignored, final, start, end } = sighting;
  const who = name ?? (ignored ? "Stranger, ignored" : verdict === "stranger" ? "Stranger" : "Unclear");
  const stay = final ? `${Math.max(Math.round(end - start), 1)} s` : "here now";
  return entry(spec, face(`sightings/${id}`), el(`b.${verdict}`, {}, who), [`${when(sighting)} · ${stay}`, place]);
}

export function sightingEntry(sighting) {
  const element = summary("button.card", sighting, sighting.camera);
  element.dataset.id = sighting.id;
  element.onclick = acting(() => openSighting(sighting.id));
  return element;
}

export async function openSighting(id) {
  const sighting = await get(`sightings/${id}`);
  const post = (action, json) => call("POST", `api/sightings/${id}/${action}`, { json });
  const input = el("input", { required: true, maxLength: 100, placeholder: "Who is this?", ariaLabel: "Name" });
  input.setAttribute("list", "names");
  const onsubmit = acting(async () => {
    const { name, refused } = await insisting((force) => post("name", { name: input.value, force }));
    if (refused) throw new Error(`Not enrolled: ${refused}`);
    changed(`This is ${name} now.`);
  });
  const correction = sighting.name
    ? button("button.danger", `That is not ${sighting.name}`, async () => {
        await post("reject");
        changed(`This face will not be called ${sighting.name} again.`);
      })
    : button("button", "Ignore this stranger", async () => {
        await post("ignore");
        changed("There will be no more alerts for this stranger.");
      });
  const photo = sighting.name && (await basis(id));
  sheet(
    summary("div", sighting, sighting.source),
    photo,
    el("form.row", { onsubmit }, input, el("button.primary", {}, "Name and enrol")),
    !sighting.ignored && correction,
  );
}

async function basis(id) {
  const [best] = await get(`sightings/${id}/why`).catch(() => []);
  const lines = best && [best.origin, `likeness ${best.similarity.toFixed(2)}`];
  return best && entry("div.card", face(`photos/${best.photo}`), el("b", {}, "The match rests on this photo"), lines);
}
