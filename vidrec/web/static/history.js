// The History page.

import { get } from "./api.js";
import { $, acting, el } from "./parts.js";
import { sightingEntry } from "./sightings.js";

const PAGE = 60;

export async function load(skip = 0) {
  const filter = Object.fromEntries(new FormData($("filter")));
  const { sightings, notes } = await get("sightings", { ...filter, limit: PAGE, skip });
  if (!skip) $("results").replaceChildren();
  $("results").append(...sightings.map(sightingEntry));
  $("notes").replaceChildren(...notes.map((note) => el("p.note", {}, note)));
  $("older").hidden = sightings.length < PAGE;
}

$("filter").onsubmit = acting(() => load());
$("older").onclick = acting(() => load($("results").children.length));
