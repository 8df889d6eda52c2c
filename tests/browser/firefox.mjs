// Visits one page in Firefox and prints what it saw as JSON. Runs in the folder that holds node_modules.
import { createRequire } from "node:module";
import { join } from "node:path";

const puppeteer = createRequire(join(process.cwd(), "package.json"))("puppeteer-core");
const PATIENCE = 90_000; // ms; the other tests keep the machine busy
const [executablePath, address] = process.argv.slice(2);
const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE });
const seen = { errors: [] };

function malformedMath() {
  const children = { msub: 2, msup: 2, mfrac: 2, mroot: 2, munder: 2, mover: 2, msubsup: 3, munderover: 3 };
  return [...document.querySelectorAll(Object.keys(children).join())]
    .filter((element) => element.childElementCount !== children[element.localName])
    .map((element) => element.outerHTML);
}

async function open(width) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  // Firefox also complains of MathML that has only half arrived, so that is counted once the page is whole.
  page.on("pageerror", ({ message }) => message.includes("number of children") || seen.errors.push(message));
  await page.setViewport({ width, height: 800 });
  await page.goto(address);
  await page.evaluate(() => document.fonts.ready);
  seen.errors.push(...(await page.evaluate(malformedMath)));
  return page;
}

async function panel(page) {
  await page.click("#eq-7 .kz-mark");
  await page.waitForSelector(".kz-card:popover-open > p");
  return page.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 200));
    const [card, row] = [".kz-card:popover-open", "#eq-7"].map((name) => document.querySelector(name).getBoundingClientRect());
    const isInside = card.left >= 0 && card.top >= 0 && card.right <= innerWidth + 1 && card.bottom <= innerHeight + 1;
    return { isInside, coversRow: card.top < row.bottom - 1 && row.top < card.bottom - 1 };
  });
}

try {
  const wide = await open(1280);
  await wide.hover("p a.kz-ref[href='#eq-7']");
  await wide.waitForSelector(".kz-preview math");
  seen.preview = await wide.$$eval(".kz-preview math", (all) => all.map((math) => math.textContent));
  seen.wide = await panel(wide);
  const phone = await open(375);
  seen.overflow = await phone.$$eval("html, .kz-scroll:has(#eq-8)", (all) => all.map((box) => box.scrollWidth - box.clientWidth));
  seen.phone = await panel(phone);
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
}
