// Helpers that all three panels use.

export const $ = (selector) => document.querySelector(selector);

// Make an element. Strings among the children become text nodes, so markup in them stays text.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Call a route and return its JSON. With a body it is a POST. A failure throws an Error whose message is for the user.
export async function callApi(path, body, signal) {
  const isJson = body && !(body instanceof FormData);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  if ($("#key").value) headers.Authorization = `Bearer ${$("#key").value.trim()}`;
  const options = { method: body ? "POST" : "GET", body: isJson ? JSON.stringify(body) : body, headers, signal };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Check that it is running.");
  });
  if (reply.ok) return reply.json();
  if (reply.status === 401) throw new Error("This server needs an API key. Type it at the top of the page.");
  const refusal = await reply.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server is busy (${reply.status}). Try again.`);
}

// Handle a panel's form: `clear` removes the old result, and `submit` fetches the new one and returns the status line.
// `busyText` shows meanwhile. A new request cancels the one before.
export function onSubmit(panel, busyText, clear, submit) {
  const form = panel.querySelector("form");
  const status = panel.querySelector(".status");
  let lastRequest;
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    lastRequest?.abort();
    const { signal } = (lastRequest = new AbortController());
    clear();
    status.classList.remove("error");
    status.replaceChildren(element("progress", { ariaHidden: "true" }), busyText);
    try {
      status.textContent = await submit(signal);
    } catch (error) {
      if (signal.aborted) return;
      status.classList.add("error");
      status.textContent = error.message;
    }
  });
}
