// Helpers that all the panels use.

export const $ = (selector) => document.querySelector(selector);

// Make an element. Strings among the children become text nodes, so markup in them stays text.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The server words these failures for a programmer, so the page has its own words for them.
const MESSAGES_BY_STATUS = {
  401: "This server needs an API key. Type it at the top of the page.",
  403: "The server did not accept the API key. Check it at the top of the page.",
  500: "Something went wrong on the server. Try again, and tell whoever runs it if it happens again.",
  503: "The server is busy. Try again in a moment.",
  504: "That took too long. Try a shorter text or a smaller file.",
};

// Fetch from the server. A failure throws an Error whose message is for the user, with the reply's other fields, such as `code`.
export async function request(path, options = {}) {
  const key = $("#key").value.trim();
  if (/[^ -~]/.test(key)) throw new Error(MESSAGES_BY_STATUS[403]); // a header cannot hold it
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Check your connection, and that it is running.");
  });
  if (reply.ok) return reply;
  if ([401, 403].includes(reply.status)) $("#key").focus();
  const { error = MESSAGES_BY_STATUS[500], ...fields } = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(MESSAGES_BY_STATUS[reply.status] ?? error), fields);
}

// Call a route and return its JSON. With a body, which is an object or a FormData, it is a POST.
export async function callApi(path, body, signal) {
  const asJson = body && !(body instanceof FormData) && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await request(path, { method: body ? "POST" : "GET", body, signal, ...asJson })).json();
}

// Show a line in a panel's status, which a screen reader reads out.
export function showStatus(panel, ...children) {
  const status = panel.querySelector(".status");
  status.classList.toggle("error", children[0] instanceof Error);
  status.replaceChildren(...children.map((child) => child.message ?? child));
}

// Handle a panel's form. `submit` fetches a result, shows it and returns the status line, so a failure leaves the last
// result in place, and gives the panel the class `failed`. `busyText` shows meanwhile. A new request cancels the one before.
export function onSubmit(panel, busyText, submit) {
  const form = panel.querySelector("form");
  let lastRequest;
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    lastRequest?.abort();
    const { signal } = (lastRequest = new AbortController());
    showStatus(panel, element("progress", { ariaHidden: "true" }), busyText);
    try {
      showStatus(panel, await submit(signal));
      panel.classList.remove("failed");
    } catch (error) {
      if (signal.aborted) return;
      showStatus(panel, error);
      panel.classList.add("failed");
    }
  });
}

// Call `take` with the files that are dropped on a panel. While they are held over it, it has the class `dropping`.
export function onFileDropped(panel, take) {
  for (const name of ["dragover", "dragleave", "drop"]) {
    panel.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      panel.classList.toggle("dropping", name === "dragover");
      if (name === "drop") take(event.dataTransfer.files);
    });
  }
}

// Keep a value until this browser tab is closed, so that the next user of a shared computer does not find it.
export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {} // storage is full or turned off, and the page works without it
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

// Give a field the value that it had before a reload, unless it is a list that no longer offers that value.
export function keepAcrossReloads(panel, field) {
  const name = `${panel.id}.${field.name}`;
  const kept = recall(name);
  if (kept !== null && (!field.options || [...field.options].some(({ value }) => value === kept))) field.value = kept;
  field.addEventListener("input", () => remember(name, field.value));
  addEventListener("pagehide", () => remember(name, field.value)); // a script's change fires no `input`
}

async function copy(text, button) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Browsers offer `clipboard` only over HTTPS and on localhost.
  let isCopied = false;
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    isCopied = true;
  };
  document.addEventListener("copy", fill);
  getSelection().selectAllChildren(button); // while the caret is in the API key's field, the browser copies nothing
  document.execCommand("copy");
  getSelection().removeAllRanges();
  document.removeEventListener("copy", fill);
  if (!isCopied) throw new Error();
}

// Make a button copy what `getText` returns. `subject` names that in the panel's status.
export function onCopy(panel, button, subject, getText) {
  const label = button.textContent;
  button.addEventListener("click", () =>
    copy(getText(), button).then(
      () => {
        showStatus(panel, `The ${subject} is copied.`);
        button.textContent = "Copied";
        setTimeout(() => (button.textContent = label), 2000);
      },
      () => showStatus(panel, new Error(`The browser does not let this page copy. Select the ${subject}, and copy it.`)),
    ),
  );
}

// Have the browser save a Blob as a file.
export function save(content, name) {
  const link = element("a", { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
