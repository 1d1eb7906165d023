// Requests to vidrec. The token goes in a header, so no other site can use it.

let token = localStorage.getItem("vidrec-token") ?? "";

export function useToken(value) {
  token = value.trim();
  localStorage.setItem("vidrec-token", token);
}

export async function request(method, path, { query, json, body, type } = {}) {
  const headers = { Authorization: `Bearer ${token}` };
  if (json || type) headers["Content-Type"] = type ?? "application/json";
  const url = query ? `${path}?${new URLSearchParams(query)}` : path;
  const response = await fetch(url, { method, headers, body: json ? JSON.stringify(json) : body });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const call = async (...args) => (await request(...args)).json();
export const get = (path, query) => call("GET", `api/${path}`, { query });

// EventSource cannot send a header, so the stream is read by hand.
export async function listen(handlers) {
  const { body } = await request("GET", "api/events");
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (rest + chunk.value).split("\n\n");
    rest = events.pop();
    for (const event of events) {
      const [, name, data] = event.match(/^event: (\w+)\ndata: (.*)$/s);
      handlers[name](JSON.parse(data));
    }
  }
}
