// The Strangers page. Naming or ignoring a group's best sighting covers the whole group.

import { get } from "./api.js";
import { $, acting, counted, el, entry, face } from "./parts.js";
import { openSighting, when } from "./sightings.js";

export async function load() {
  const regulars = (await get("strangers")).map(({ id, sightings, latest }) => {
    const title = el("b", {}, `Came ${counted(sightings.length, "time")}`);
    const element = entry("button.card", face(`sightings/${id}`), title, [`last: ${when(latest)}`, latest.camera]);
    element.onclick = acting(() => openSighting(id));
    return element;
  });
  $("regulars").replaceChildren(...regulars);
}
