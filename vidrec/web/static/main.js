// Logging in, switching pages, and staying connected.

import { get, listen, useToken } from "./api.js";
import * as historyPage from "./history.js";
import * as live from "./live.js";
import { $, el, toast } from "./parts.js";
import * as people from "./people.js";
import * as strangers from "./strangers.js";

const PAGES = { live, history: historyPage, people, strangers };
const RETRY_MS = 2000;
let revision = null; // of the gallery, once connected

function showPage() {
  const current = Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "live";
  for (const name of Object.keys(PAGES)) $(`page-${name}`).hidden = revision === null || name !== current;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${current}`;
  if (revision !== null) PAGES[current].load().catch((error) => toast(error.message));
}

function showStatus(status) {
  $("about").textContent = `${status.engine} engine · ${status.people} enrolled`;
  if (status.revision !== revision) {
    revision = status.revision;
    showPage();
    get("people").then((all) => $("names").replaceChildren(...all.map(({ name }) => el("option", { value: name }))));
  }
  live.showCameras(status.cameras);
}

async function connect() {
  $("login").hidden = true;
  const error = await listen({ status: showStatus, sighting: live.showSighting }).catch((failure) => failure);
  revision = null;
  live.showCameras([]);
  if (error?.status === 401) {
    showPage();
    $("about").textContent = "";
    $("login").hidden = false;
    if ($("login").token.value) toast("That is not the token.");
  } else {
    $("about").textContent = "vidrec does not answer; trying again…";
    setTimeout(connect, RETRY_MS);
  }
}

function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    useToken(token);
    history.replaceState(null, "", "#live");
  }
  return token;
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  useToken($("login").token.value);
  connect();
};
addEventListener("hashchange", () => (takeTokenFromLink() ? location.reload() : showPage()));
addEventListener("changed", showPage);
takeTokenFromLink();
connect();
