// Uses pages in Chromium as a reader would, and prints what it saw. Arguments: the browser, and the pages' folder.
const { chromium } = require("playwright-core");
const { join } = require("path");
const { pathToFileURL } = require("url");

const [executablePath, folder] = process.argv.slice(2);
const address = (name) => pathToFileURL(join(folder, `${name}.html`)).href;
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

const overflows = (page) =>
  page.evaluate(() => [...document.querySelectorAll("html, .card")].some((one) => one.scrollWidth > one.clientWidth + 1));
const rows = (page) => page.locator(".worklist > li:visible").count();
const commands = (page) => page.locator(".command:visible").allInnerTexts();
const layout = (page) =>
  page.evaluate(() => {
    const [mark, note] = ["mark", ".note"].map((name) => document.querySelector(name).getBoundingClientRect());
    return note.left >= mark.right ? "beside" : note.top >= mark.bottom ? "under" : "over";
  });

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  return page.evaluate(() => {
    const { top, bottom } = document.activeElement.getBoundingClientRect();
    return top >= 0 && bottom <= document.getElementById("bar").getBoundingClientRect().top && document.activeElement.id;
  });
}

const visits = {
  async work(open) {
    const page = await open("long", { permissions: ["clipboard-read", "clipboard-write"] });
    const seen = { rows: await rows(page), before: await commands(page), layout: await layout(page) };
    await page.click("[data-filter=correction]");
    seen.filtered = await rows(page);
    seen.change = await page.locator(".worklist > li:visible").first().locator("del, ins").allInnerTexts();
    await press(page, "j", "x", "j", "s", "j", "x");
    await page.click("[data-filter=blocker]");
    await page.locator(".worklist input:visible").first().check();
    await page.reload();
    seen.progress = await page.innerText("#bar [role=status]");
    seen.checked = await page.locator(".note input:checked").count();
    seen.commands = await commands(page);
    await page.click("#copy");
    seen.copied = await page.evaluate(() => navigator.clipboard.readText());
    await page.click("#only-left");
    seen.left = await rows(page);
    await page.click("#tick-all");
    seen.all = await commands(page);
    await page.goto(address("accepted"));
    seen.elsewhere = await page.innerText("#done");
    return seen;
  },
  async keyboard(open) {
    const page = await open("long");
    const seen = [];
    for (const keys of [["j"], ["j"], ["k"], ["l"], ["Tab", "Enter"], ["Tab", "Enter"], ["Tab", "Enter"], ["k"]]) {
      seen.push(await press(page, ...keys));
    }
    return seen;
  },
  async unscripted(open) {
    const page = await open("long", { javaScriptEnabled: false });
    await page.click("#note-1 [data-go=next]");
    const next = new URL(page.url()).hash;
    await page.click("#note-2 [data-go=list]");
    const buttons = await page.locator("button:visible").count();
    return { rows: await rows(page), commands: await commands(page), buttons, hashes: [next, new URL(page.url()).hash] };
  },
  async safety(open) {
    const page = await open("long");
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.addInitScript(() => Object.defineProperty(window, "localStorage", { get: () => null.denied }));
    await page.reload();
    await press(page, "j", "x");
    await page.evaluate(() => document.body.append(Object.assign(document.createElement("script"), { text: "ran = 1" })));
    const ran = await page.evaluate(() => Boolean(window.ran));
    return { ran, requests, text: await page.innerText("body"), doneWithoutStorage: await page.innerText("#done") };
  },
  async print(open) {
    const page = await open("long");
    await page.click("[data-filter=correction]");
    await page.pdf({ path: join(folder, "long.pdf"), format: "A4" });
  },
  async diff(open) {
    const page = await open("diff");
    await page.click(".worklist .label a");
    const target = await page.$eval(":target", (one) => [one.parentElement.textContent[0], getComputedStyle(one).outlineStyle]);
    return { places: await page.locator(".worklist .label a").allInnerTexts(), target };
  },
  async accepted(open) {
    return (await open("accepted")).innerText(".decision");
  },
  async phone(open) {
    const page = await open("long", PHONE);
    const sizes = await page.$$eval("a.pin, button, .ticks label, .steps a", (all) =>
      all.filter((one) => one.checkVisibility()).map((one) => Math.min(one.offsetWidth, one.offsetHeight)),
    );
    const step = await page.locator(".next-step").boundingBox();
    await page.tap("#bar [data-go=next]");
    const seen = { smallest: Math.min(...sizes), stepEnds: step.y + step.height, next: await press(page) };
    return { ...seen, layout: await layout(page), overflows: await overflows(page) };
  },
  async dashboard(open) {
    const seen = { overflows: [await overflows(await open("dashboard", PHONE))] };
    const page = await open("dashboard");
    seen.overflows.push(await overflows(page));
    seen.measured = await page.locator(".sessions td:last-child").allInnerTexts();
    seen.totals = await page.innerText("h1 + p");
    await Promise.all([page.waitForURL(/report\.html/), page.click(".sessions tbody tr")]);
    return { ...seen, verdict: await page.innerText("h1"), empty: await (await open("empty")).innerText("main") };
  },
};

async function main() {
  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
  const browser = await chromium.launch({ executablePath, args });
  const seen = { errors: [] };
  async function open(name, options) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
    page.on("pageerror", (error) => seen.errors.push(error.message));
    await page.goto(address(name));
    return page;
  }
  try {
    for (const [name, visit] of Object.entries(visits)) seen[name] = await visit(open);
    console.log(JSON.stringify(seen));
  } finally {
    await browser.close();
  }
}

main();
