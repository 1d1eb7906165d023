// The Live page: the cameras, and sightings as they happen.

import { get } from "./api.js";
import { $, acting, button, el } from "./parts.js";
import { publish, view } from "./rtc.js";
import { sightingEntry } from "./sightings.js";

const AUTOPLAY_CAMERAS = 4; // each view costs the server an encoder
const FEED_LENGTH = 30;
const tiles = new Map();

class Tile {
  wanted = null; // until the user chooses
  session = null;

  constructor(name) {
    this.name = name;
    this.video = el("video", { autoplay: true, muted: true, playsInline: true });
    this.toggle = button("button", "", () => {
      this.wanted = !this.session;
      this.play(this.wanted);
    });
    this.state = el("span");
    this.about = el("span.dim");
    const caption = el("div.caption", {}, el("b", {}, name), this.about, this.state);
    this.element = el("article.card", {}, el("div.screen", {}, this.video, this.toggle), caption);
  }

  update({ state, detail, fps, size }, autoplay) {
    const isUp = state === "live" || state === "slow";
    this.state.textContent = `● ${state}`;
    this.state.className = state;
    this.about.textContent = detail || (isUp && size ? `${size.join("×")}, ${Math.round(fps)} fps` : "");
    this.play(isUp && !document.hidden && !$("page-live").hidden && (this.wanted ?? autoplay));
    this.toggle.hidden = !isUp;
  }

  play(on) {
    if (on && !this.session) {
      this.session = view(this.name, this.video, () => this.play(false));
      this.session.catch(() => (this.session = null));
    } else if (!on && this.session) {
      this.session.then((hangUp) => hangUp(), () => {});
      this.session = this.video.srcObject = null;
    }
    this.toggle.textContent = on ? "" : "▶ Show live view";
    this.toggle.ariaLabel = `${on ? "Stop" : "Show"} the live view of ${this.name}`;
  }
}

export function showCameras(cameras) {
  for (const [name, tile] of tiles) {
    if (cameras.some((camera) => camera.name === name)) continue;
    tile.play(false);
    tile.element.remove();
    tiles.delete(name);
  }
  for (const camera of cameras) {
    if (!tiles.has(camera.name)) {
      tiles.set(camera.name, new Tile(camera.name));
      $("cameras").append(tiles.get(camera.name).element);
    }
    tiles.get(camera.name).update(camera, cameras.length <= AUTOPLAY_CAMERAS);
  }
}

export function showSighting(sighting) {
  const before = $("feed").querySelector(`[data-id="${sighting.id}"]`);
  if (before) before.replaceWith(sightingEntry(sighting));
  else $("feed").prepend(sightingEntry(sighting));
  $("feed").children[FEED_LENGTH]?.remove();
}

export async function load() {
  const { sightings } = await get("sightings", { limit: FEED_LENGTH });
  $("feed").replaceChildren(...sightings.map(sightingEntry));
}

let stopSharing = null;

function setSharing(stop) {
  stopSharing?.();
  stopSharing = stop;
  $("share").textContent = stop ? "Stop this device's camera" : "Use this device's camera";
}

function deviceName() {
  const kind = /Mobi/.test(navigator.userAgent) ? "phone" : "browser";
  localStorage["vidrec-device"] ??= `${kind} ${100 + Math.floor(Math.random() * 900)}`;
  return localStorage["vidrec-device"];
}

$("share").onclick = acting(async () => setSharing(stopSharing ? null : await publish(deviceName(), () => setSharing(null))));
