// Routes between the views, and handles the keyboard. A key presses the button with that `data-key`.

import { draft } from "./draft.js";
import { explore } from "./explore.js";
import { lapsed } from "./lapsed.js";
import { names } from "./names.js";
import { go, handler, hint, show } from "./parts.js";
import { read } from "./read.js";
import { recall } from "./recall.js";
import { clearError, refreshStatus, status, undo } from "./session.js";
import { takeAway } from "./take_away.js";
import { ask, teach } from "./teach.js";
import { trust } from "./trust.js";
import { verdicts } from "./verdicts.js";

const VIEWS = { draft, explore, teach, ask, read, names, trust, verdicts, recall, "take-away": takeAway, lapsed };
// These views are parts of a step.
const STEP_OF = { ask: "teach", verdicts: "trust" };
const STEPS = {
  g: "#draft",
  e: "#explore",
  t: "#teach",
  o: "#read",
  i: "#names",
  r: "#trust",
  v: "#recall",
  w: "#take-away",
};
const SAME_KEYS = { ArrowDown: "j", ArrowUp: "k", z: "u" };

async function route() {
  const [name, ...rest] = location.hash.slice(1).split("/");
  const view = html("div");
  show(byId("view"), view);
  clearError();
  try {
    await refreshStatus();
    if (!view.isConnected) return;
    const shown = Object.hasOwn(VIEWS, name) ? name : status.draft ? "draft" : "explore";
    const step = STEP_OF[shown] ?? shown;
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${step}` ? "page" : null;
    view.className = shown === "ask" ? step : shown;
    await VIEWS[shown](view, ...rest);
  } catch (error) {
    if (!view.hasChildNodes())
      show(
        view,
        html("section", { class: "card wide" }, html("h2", {}, "This cannot be shown"), hint(error.message)),
      );
    throw error;
  }
}

const undoLast = handler(async () => {
  const back = await undo();
  if (back !== undefined) go(back);
});

function press(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (isTyping) return event.key === "Escape" && byId("view").focus();
  const typed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const key = SAME_KEYS[typed] ?? typed;
  const button = byId("view").querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  if (!button && !(key in STEPS) && key !== "u") return;
  event.preventDefault();
  // A key that is held down must not answer question after question.
  if (event.repeat && key !== "j" && key !== "k") return;
  if (button?.matches("input")) button.select();
  else if (button) button.click();
  else if (key === "u") undoLast();
  else go(STEPS[key]);
}

const routing = handler(route, { waits: false });
addEventListener("hashchange", routing);
addEventListener("keydown", press);
byId("notice").addEventListener("click", (event) => event.target.closest("button") && undoLast());
routing();
