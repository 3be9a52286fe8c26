// Pictures of each view, wide and narrow, light and dark, with the full model:
//   node browser/screenshots.js FOLDER
// docs/review.png is the top of review-wide-light.png.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch, press, serve } from "./support.js";

const [folder, scratch] = [process.argv[2] ?? ".", mkdtempSync(join(tmpdir(), "entydig-"))];
const lines = readFileSync(join(import.meta.dirname, "sample.txt"), "utf8")
  .trim()
  .split("\n");
const numbers = new Map();
const rows = lines.slice(1).flatMap((line) => {
  const [name, words] = line.split(": ");
  numbers.set(name, (numbers.get(name) ?? 0) + 1);
  return words.split(", ").map((word) => `${name}\tn\t${numbers.get(name)}\t${word}\n`);
});
const thesaurus = join(scratch, "ordskatt.tsv");
writeFileSync(thesaurus, ["class\tpos\tparagraph\tword\n", ...rows].join(""));
const { address, stop } = await serve([thesaurus, "--reviewer", "Astrid"]);
const browser = await launch();

const VIEWS = {
  async review(page) {
    await page.locator(".queue li", { hasText: "register" }).click();
    await page.locator(".card h2", { hasText: "register" }).waitFor();
  },
  async accept(page) {
    await page.keyboard.press("a");
    await page.waitForSelector(".forecast b");
  },
  async proposals(page) {
    await page.keyboard.press("Escape");
    const data = { words: ["saxofon", "kefir", "katamaran"] };
    await page.request.post(`${address}api/review/proposals`, { data });
    await page.getByRole("button", { name: "Proposals" }).click();
    await page.locator(".crumbs", { hasText: "Not in" }).waitFor();
  },
  async tag(page) {
    await page.goto(`${address}#tag`);
    await page.getByRole("button", { name: "Try an example" }).click();
    await page.locator(".reading .word", { hasText: "filen" }).click();
  },
  async lexicon(page) {
    await page.goto(`${address}#lexicon?word=band`);
    await page.waitForSelector(".graph");
  },
};

try {
  const first = await browser.newPage();
  await first.goto(address);
  await first.getByLabel("Order").selectOption("certain");
  await first.waitForSelector(".queue li:first-child .sure");
  for (let decided = 0; decided < 16; decided++) await press(first, "Enter");

  const sizes = { wide: { width: 1180, height: 760 }, narrow: { width: 390, height: 800 } };
  for (const [size, viewport] of Object.entries(sizes)) {
    const page = await browser.newPage({ viewport });
    await page.goto(address);
    for (const [view, prepare] of Object.entries(VIEWS)) {
      await prepare(page);
      await page.mouse.move(0, 0);
      await page.evaluate(() => scrollTo(0, 0));
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: join(folder, `${view}-${size}-${colorScheme}.png`) });
      }
    }
  }
} finally {
  await browser.close();
  stop();
  rmSync(scratch, { recursive: true });
}
