// Talks to the server, and holds what all views share: its status, and this tab's changes.

const token = new URLSearchParams(location.search).get("token") ?? "";
const POLL_MILLISECONDS = 300;

// The tab's state is stored only while the page reloads, as a duplicated tab would get a copy of it.
const kept = JSON.parse(sessionStorage.getItem(token));
export const tab = kept?.tab ?? crypto.randomUUID();
const changes = kept?.changes ?? [];
addEventListener("pageshow", () => sessionStorage.removeItem(token));
addEventListener("pagehide", () => sessionStorage.setItem(token, JSON.stringify({ tab, changes })));

export const status = { relations: [], types: {}, type_words: {} };
export const isAtWork = () => status.read_share < 1 || Boolean(status.draft?.is_judging);
let pollTimer;

class RequestError extends Error {}
class Conflict extends RequestError {}

async function request(path, options) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new RequestError("The review has stopped, so this was not done. Start it again, and open its new link.");
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const cause = isJson ? (await response.json()).error : await response.text();
  throw new (response.status === 409 ? Conflict : RequestError)(cause);
}

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body = {}) => request(path, { method: "POST", body: JSON.stringify(body) });
export const linkTo = (path) => `/api/${path}?${new URLSearchParams({ token })}`;

// Sends a change, and shows `message` once the server has it on disk. Undoing it leads to `route`.
// The message may be a function of the server's reply.
// A change that `joins` the last change is undone together with that.
export async function change(path, body, message, { route = location.hash, joins = false } = {}) {
  const done = await post(path, body);
  if (typeof message === "function") message = message(done);
  const ids = [...(joins ? changes.pop().ids : []), done.change];
  changes.push({ ids, message, route });
  notify(message, html("button", { class: "quiet" }, "Undo ", html("kbd", {}, "U")));
  await refreshStatus();
  return done;
}

// Undoes this tab's last change, and returns the route to go to if there was one.
export async function undo() {
  const last = changes.at(-1);
  if (!last) return notify("There is nothing to undo in this tab.");
  try {
    for (; last.ids.length; last.ids.pop()) await post("undo", { change: last.ids.at(-1) });
    changes.pop();
  } catch (error) {
    if (error instanceof Conflict) changes.pop();
    throw error;
  }
  notify(`Undone: ${last.message}`);
  return last.route;
}

// Awaits a change. If it conflicts with another tab's, `reload` shows how things stand now.
export const orReload = (changing, reload) =>
  changing.catch(async (error) => {
    if (error instanceof Conflict) await refreshStatus().then(() => reload());
    throw error;
  });

function notify(message, ...more) {
  byId("notice").className = "";
  byId("notice").replaceChildren(html("span", { title: message }, message), ...more);
}

export function showError(error) {
  notify(error.message);
  byId("notice").className = "error";
  if (!(error instanceof RequestError)) reportError(error);
}

export function clearError() {
  if (byId("notice").className === "error") notify("");
}

export async function refreshStatus() {
  Object.assign(status, await get("status"));
  document.title = `${status.project} · Review`;
  byId("project").textContent = status.project;
  byId("progress").textContent = `${counted(status.n_answers, "answer")} saved`;
  byId("progress").classList.toggle("learning", status.is_retraining);
  const verb = status.n_lapsed === 1 ? "applies" : "apply";
  byId("lapsed").textContent = `${counted(status.n_lapsed, "decision")} of yours no longer ${verb}. See which`;
  byId("lapsed").hidden = !status.n_lapsed;
  document.querySelector('nav a[href="#draft"]').hidden = !status.draft;
  byId("reading").textContent = readingNote();
  byId("reading").className = status.draft?.error ? "problem" : "";
  byId("reading").hidden = !byId("reading").textContent;
  clearTimeout(pollTimer);
  if (status.is_retraining || status.is_reading || status.draft?.is_judging)
    pollTimer = setTimeout(() => refreshStatus().catch(showError), POLL_MILLISECONDS);
}

function readingNote() {
  const { draft, read_share: share, n_documents: documents } = status;
  if (draft?.error) return draft.error;
  const isWeighing = draft?.is_judging && draft.n_judged < draft.n_claims;
  const parts = [
    share < 1 && `Read ${Math.floor(share * documents).toLocaleString("en")} of ${counted(documents, "document")}`,
    isWeighing && `Weighed ${draft.n_judged.toLocaleString("en")} of ${counted(draft.n_claims, "possible fact")}`,
  ].filter(Boolean);
  return parts.length ? `${parts.join(". ")}. You need not wait.` : "";
}
