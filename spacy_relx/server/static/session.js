// Talking to the server, and what all views know: its status, and this tab's changes.

const token = new URLSearchParams(location.search).get("token") ?? "";
const NOTICE_SECONDS = 6;
const POLL_MILLISECONDS = 300;

export const tab = crypto.randomUUID();
export const status = { relations: [], types: {} };
const changes = [];
let noticeTimer, pollTimer;

class Refusal extends Error {}
export class Conflict extends Refusal {}

async function request(path, options) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Refusal("The review has stopped, so this was not done. Start it again, and open its new link.");
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("Content-Type").includes("json");
  const cause = isJson ? (await response.json()).error : await response.text();
  throw new (response.status === 409 ? Conflict : Refusal)(cause);
}

export const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body = {}) => request(path, { method: "POST", body: JSON.stringify(body) });
export const linkTo = (path) => `/api/${path}?${new URLSearchParams({ token })}`;

// Says that it is done only once the server has it on disk. `route` is where undoing it leads.
export async function change(path, body, message, route = location.hash) {
  const done = await post(path, body);
  changes.push({ id: done.change, message, route });
  notify(message, html("button", { class: "quiet", "data-key": "u" }, "Undo ", html("kbd", {}, "U")));
  await refreshStatus();
  return done;
}

// The route to go to, if there was anything to undo.
export async function undo() {
  const last = changes.at(-1);
  if (!last) return notify("There is nothing to undo in this tab.");
  try {
    await post("undo", { change: last.id });
    changes.pop();
  } catch (error) {
    if (error instanceof Conflict) changes.pop();
    throw error;
  }
  notify(`Undone: ${last.message}`);
  await refreshStatus();
  return last.route;
}

export function notify(...content) {
  const notice = byId("notice");
  notice.className = "";
  notice.replaceChildren(html("span", {}, content[0]), ...content.slice(1));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 1000 * NOTICE_SECONDS);
}

// It stays until the next notice.
export function complain(error) {
  notify(error.message);
  clearTimeout(noticeTimer);
  byId("notice").className = "error";
  if (!(error instanceof Refusal)) reportError(error);
}

export async function refreshStatus() {
  Object.assign(status, await get("status"));
  document.title = `${status.project} · Review`;
  byId("project").textContent = status.project;
  byId("progress").textContent = `${counted(status.n_answers, "answer")} saved`;
  byId("progress").classList.toggle("learning", status.is_retraining);
  clearTimeout(pollTimer);
  if (status.is_retraining) pollTimer = setTimeout(() => refreshStatus().catch(complain), POLL_MILLISECONDS);
}
