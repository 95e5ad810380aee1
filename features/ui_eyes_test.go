package features

// uiEyes finds things in the page as a person does: by what they say, by their label, or by their role.
// It knows no class, so the look can change freely. What it cannot find yet is undefined, and is asked for again.
const uiEyes = `
const plain = (words) => words.replace(/\s+/g, " ").trim().toLowerCase();
const says = (element, words) => plain(element.innerText).includes(plain(words));
const nameOf = (element) => plain(element.ariaLabel ?? (element.labels?.[0]?.innerText || element.innerText));
const all = (selector, root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document) =>
  [...root.querySelectorAll(selector)].filter((element) => element.checkVisibility());
const named = (elements, name) =>
  elements.find((element) => nameOf(element) === plain(name)) ?? elements.find((element) => nameOf(element).startsWith(plain(name)));

const frame = () => new Promise(requestAnimationFrame);
// The page starts to read in a timer that follows a frame.
const painted = () => frame().then(frame).then(() => new Promise((resolve) => setTimeout(resolve)));
const loading = () => painted().then(() => !document.querySelector("main") || says(document.body, "Loading…"));
const address = () => location.pathname + location.search;
const text = () => document.body?.innerText ?? "";

// point is the middle of an element, unless something covers it.
function point(element) {
  if (!element) return;
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const box = element.getClientRects()[0];
  const at = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  if (element.contains(document.elementFromPoint(at.x, at.y))) return at;
}

// part is the row that these words head, or else the innermost row or section that has them.
const part = (words) =>
  all("tbody tr").find((row) => plain(row.cells[0].innerText) === plain(words)) ??
  all("tbody tr, section").findLast((element) => says(element, words));
const controls = (root) => all("a, button:not([aria-busy=true]), summary, input[type=checkbox]", root);
const control = (name) => point(named([...all("main").flatMap(controls), ...controls()], name));
const area = (name) => point(named(all("nav[aria-label=Areas] a"), name));
const controlBeside = (name, words) => part(words) && point(named(controls(part(words)), name));
const dropZone = () => point(all("label:has(input[type=file])")[0]);
const headingPoint = () => point(all("h1")[0]);
const typedIn = (label) => named(all("input, textarea"), label)?.value;
const partText = (words) => part(words)?.innerText;
const alerts = () => all("[role=alert]").map((element) => element.innerText).join("\n");
const heading = () => all("h1", document)[0]?.innerText ?? "";
const focused = () => (document.activeElement === document.body ? "" : nameOf(document.activeElement));
const pictures = () => all("[role=img]").map((element) => element.ariaLabel);

const card = (title) => named(all("section h2"), title)?.closest("section");
// marked are the fields of a comparison in which something is marked: the name, and what is marked on either side.
const marks = (row, kind) => all(kind, row).map((mark) => plain(mark.innerText)).join(" ");
const marked = (title) =>
  all("tbody tr:has(del, ins)", card(title)).map((row) => [plain(row.cells[0].firstChild.innerText), marks(row, "del"), marks(row, "ins")]);
const side = (title, name) => card(title) && named(all("thead th", card(title)), name)?.innerText;
function sideBySide() {
  const [before, after] = ["before", "after"].map((name) => named(all("thead th"), name)?.getBoundingClientRect());
  const fits = document.documentElement.scrollWidth <= document.documentElement.clientWidth;
  return !!before && fits && before.top === after.top && before.right <= after.left + 1;
}

// field chooses from a list, or else makes a field ready for typing over.
function field(label, choice) {
  const element = named(all("input, textarea, select, [role=textbox]"), label);
  if (!element) return;
  element.focus();
  if (element.isContentEditable) return element.dispatchEvent(new KeyboardEvent("keydown", { key: "a", ctrlKey: true })), "typed";
  if (!element.options) return element.select(), "typed";
  const option = [...element.options].find((option) => plain(option.text) === plain(choice));
  if (!option) return;
  option.selected = true;
  element.dispatchEvent(new Event("change", { bubbles: true }));
  return "chosen";
}

function paste(label, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  named(all("input"), label).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}

// A mark in the editor has no text or role, so markedLine goes by the editor's own classes: it is the number beside the mark.
function markedLine() {
  const mark = all(".cm-lint-marker")[0]?.parentElement.getBoundingClientRect();
  return all(".cm-lineNumbers > *").findLast((number) => Math.abs(number.getBoundingClientRect().top - mark?.top) < 2)?.innerText;
}
function colourOf(words) {
  const token = all("[role=textbox] span").find((span) => span.innerText === words);
  return token && getComputedStyle(token).color;
}

// node asks the drawing library where it drew a label, since a canvas has no text to find.
function node(label) {
  const canvas = all("[role=img]:has(canvas)")[0];
  const at = canvas?._cyreg?.cy.nodes().filter((node) => node.data("label") === label)[0]?.renderedPosition();
  if (!at) return;
  canvas.scrollIntoView({ block: "nearest", behavior: "instant" });
  const box = canvas.getBoundingClientRect();
  return { x: box.x + at.x, y: box.y + at.y };
}

// loseAnswer lets the next write reach the server, and then fails as a broken connection does.
function loseAnswer() {
  const real = window.fetch;
  window.fetch = async (path, options) => {
    const answer = await real(path, options);
    if (!options?.headers?.["Idempotency-Key"]) return answer;
    window.fetch = real;
    throw new TypeError("Failed to fetch");
  };
}

// Progress comes and goes too quickly to be polled for.
function recordProgress() {
  window.progressShown = [];
  const record = () => progressShown.push(...all("progress[value]", document).map((bar) => bar.parentElement.innerText));
  new MutationObserver(record).observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
}
const progress = () => window.progressShown;

const summary = (words) => point(all("summary").find((element) => says(element, words)));
const rowCount = () => all("main tbody tr").length;
const linesOf = (name) => named(all("main a"), name) && [...named(all("main a"), name).getClientRects()];
const command = (words) => all("pre").find((element) => says(element, words))?.innerText;
function onFirstScreen(name) {
  const box = named(controls(), name)?.getBoundingClientRect();
  return box && box.left >= 0 && box.right <= innerWidth && box.bottom + scrollY <= innerHeight;
}

function brightness() {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  for (const element of [document.documentElement, document.body]) {
    pen.fillStyle = getComputedStyle(element).backgroundColor;
    pen.fillRect(0, 0, 1, 1);
  }
  const [red, green, blue] = pen.getImageData(0, 0, 1, 1).data;
  return red + green + blue < 384 ? "dark" : "light";
}

// A link to a moment of its own leads out of the tour.
const links = () => all("a[href^='/ui/']").filter((link) => nameOf(link) !== "what changed").map((link) => link.getAttribute("href"));
function turnTo(address) {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

// offers are the page's forms and buttons, but for the buttons that only choose a node, a technique or a row.
const offers = () =>
  all("main :is(form, button, label:has(input[type=file]))")
    .filter((element) => !element.matches("li > button, [aria-pressed], td:first-child button"))
    .map(nameOf);
const linksOutside = () => [...document.querySelectorAll("main :is([href], [src], [action])")]
  .map((element) => element.href ?? element.src ?? element.action).filter((to) => !to.startsWith(location.origin + "/"));
const intruders = () => [...document.querySelectorAll("img[src=x], [onerror], script:not([src])")].map((element) => element.outerHTML);

const misdeeds = {
  "throws an exception": () => { throw new Error("on purpose"); },
  "writes markup": () => { try { document.body.innerHTML = "<p>"; } catch {} },
  "adds a style of its own": () => document.head.append(Object.assign(document.createElement("style"), { textContent: "p {}" })),
  "leaves for another origin": (elsewhere) => location.assign(elsewhere),
};
const misbehave = (how, elsewhere) => void setTimeout(misdeeds[how], 0, elsewhere);
`
