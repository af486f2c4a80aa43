// Opens a report in Chromium, walks it by keyboard, and prints what it saw. Arguments: the browser, the page's address.
const { chromium } = require("playwright-core");

async function main(executablePath, address) {
  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
  const browser = await chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(address);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return page.evaluate(() => {
        const { top, bottom } = document.activeElement.getBoundingClientRect();
        return { text: document.activeElement.textContent, visible: top >= 0 && bottom <= innerHeight };
      });
    };
    const layout = () =>
      page.evaluate(() => {
        const [mark, note] = ["mark", ".note"].map((name) => document.querySelector(name).getBoundingClientRect());
        const overflows = document.documentElement.scrollWidth > innerWidth;
        return { note: note.left >= mark.right ? "beside" : note.top >= mark.bottom ? "under" : "over", overflows };
      });
    const seen = { requests, note: await press("Tab", "Enter"), quote: await press("Tab", "Enter") };
    seen.back = await press("Tab", "Enter");
    seen.wide = await layout();
    await page.setViewportSize({ width: 340, height: 720 });
    seen.narrow = await layout();
    seen.ran = await page.evaluate(() => Boolean(window.ran));
    seen.text = await page.innerText("body");
    console.log(JSON.stringify(seen));
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2));
