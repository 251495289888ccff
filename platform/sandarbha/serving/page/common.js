// Text only ever enters the page as text nodes, so markup in it stays text.
export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function call(path, body, signal) {
  const isJson = body && !(body instanceof FormData);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  if ($("#key").value) headers.Authorization = `Bearer ${$("#key").value.trim()}`;
  const options = { method: body ? "POST" : "GET", body: isJson ? JSON.stringify(body) : body, headers, signal };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Check that it is running.");
  });
  if (reply.ok) return reply.json();
  if (reply.status === 401) throw new Error("This server needs an API key. Type it at the top of the page.");
  const said = await reply.json().catch(() => ({}));
  throw new Error(said.error ?? `The server is busy (${reply.status}). Try again.`);
}

// `work` gives the status line. A new request cancels the one before, and `clear` takes away the old result.
export function onSubmit(panel, doing, clear, work) {
  const form = panel.querySelector("form");
  const status = panel.querySelector(".status");
  let latest;
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    latest?.abort();
    const { signal } = (latest = new AbortController());
    clear();
    status.classList.remove("error");
    status.replaceChildren(element("progress", { ariaHidden: "true" }), doing);
    try {
      status.textContent = await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      status.classList.add("error");
      status.textContent = error.message;
    }
  });
}
