// The People page: who is enrolled, their photos, and the corrections.

import { call, get } from "./api.js";
import { $, acting, button, changed, counted, el, entry, face, insisting, sheet } from "./parts.js";

export async function load() {
  const [people, corrections] = await Promise.all([get("people"), get("corrections")]);
  $("persons").replaceChildren(...people.map(personEntry));
  $("corrections").replaceChildren(...corrections.map(correctionEntry));
}

function personEntry({ name, photos, first_photo }) {
  const element = entry("button.card", face(`photos/${first_photo}`), el("b", {}, name), [counted(photos, "face")]);
  element.onclick = acting(() => openPerson(name));
  return element;
}

async function openPerson(name) {
  const photos = await get("photos", { name });
  const input = el("input", { value: name, required: true, maxLength: 100, ariaLabel: "Name" });
  const onsubmit = acting(async () => {
    await call("POST", "api/people/rename", { json: { old: name, new: input.value } });
    changed(`${name} is now ${input.value}.`);
  });
  const photoEntry = ({ id, origin }) => {
    const remove = button("button", "Remove", async () => {
      await call("DELETE", `api/photos/${id}`);
      changed("Removed the photo.");
    });
    const fileName = el("span", { title: origin }, origin.split(/[\\/]/).pop());
    return entry("div.card", face(`photos/${id}`), fileName, [], photos.length > 1 && remove);
  };
  const forget = button("button.danger", `Forget ${name}`, async () => {
    if (!confirm(`Erase ${name}'s name and faces for good?`)) return;
    await call("DELETE", "api/people", { query: { name } });
    changed(`Forgot ${name}.`);
  });
  sheet(el("form.row", { onsubmit }, input, el("button", {}, "Rename")), el("div.list", {}, ...photos.map(photoEntry)), forget);
}

function correctionEntry({ id, is_not, photo }) {
  const undo = button("button", "Undo", async () => {
    await call("DELETE", `api/corrections/${id}`);
    changed("Erased the correction.");
  });
  return entry("div.card", face(`photos/${photo}`), el("b", {}, is_not ? `Not ${is_not}` : "Ignored"), [], undo);
}

$("enrol").onsubmit = acting(async () => {
  const { person, photos } = $("enrol").elements;
  $("enrolled").replaceChildren();
  for (const file of photos.files) {
    const upload = (force) => call("POST", "api/photos", { query: { name: person.value, file: file.name, force }, body: file });
    const { refused } = await insisting(upload).catch((error) => ({ refused: error.message }));
    $("enrolled").append(el(refused ? "p.note" : "p.known", {}, `${file.name}: ${refused ? `not used: ${refused}` : "used"}`));
  }
  $("enrol").reset();
  await load();
});
