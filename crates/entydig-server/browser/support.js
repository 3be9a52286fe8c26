// A server on a tiny lexicon, and Chromium to look at it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const ENTYDIG = process.env.ENTYDIG ?? join(import.meta.dirname, "../../../target/release/entydig");

export const THESAURUS = `class\tpos\tparagraph\tword
föda\tn\t1\tmjölk
föda\tn\t1\tfil
föda\tn\t1\tost
föda\tn\t1\tgrädde
redskap\tn\t1\tsåg
redskap\tn\t1\tfil
redskap\tn\t1\thyvel
data\tn\t1\tdator
data\tn\t1\tmus
data\tn\t1\tfil
musik\tn\t1\torkester
musik\tn\t1\tband
`;

/** A folder with the tiny lexicon set up as the full model. */
export function sandbox() {
  const folder = mkdtempSync(join(tmpdir(), "entydig-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const env = { PATH: process.env.PATH, ENTYDIG_HOME: join(folder, "home") };
  const write = (name, content) => writeFileSync(join(folder, name), content);
  const run = (...args) =>
    execFileSync(ENTYDIG, args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });

  const lines = readFileSync(join(import.meta.dirname, "lexicon.txt"), "utf8")
    .trim()
    .split("\n");
  const rows = lines.slice(1).map((line) => {
    const [id, primary = "PRIM..1", secondary = "PRIM..1"] = line.split(" ");
    const [word] = id.split("..");
    return `${id}\t${primary}\t${secondary}\t${word}..nn.1\t${word}\tnn\t-\n`;
  });
  const feat = (name, value) => `<feat att="${name}" val="${value}"/>`;
  const table = (word) => `<LexicalEntry>
    <Lemma><FormRepresentation>${feat("lemgram", `${word}..nn.1`)}</FormRepresentation></Lemma>
    <WordForm>${feat("writtenForm", word)}${feat("msd", "sg indef nom")}</WordForm>
    <WordForm>${feat("writtenForm", `${word}en`)}${feat("msd", "sg def nom")}</WordForm>
    </LexicalEntry>`;
  write("saldo.txt", rows.join(""));
  write(
    "saldom.xml",
    `<LexicalResource>${["fil", "mus", "dator"].map(table).join("")}</LexicalResource>`,
  );
  run("setup", "--from", ".", "--no-vectors");

  let servers = 0;
  /** Serves until the test ends, with a decisions file of its own. */
  async function start(test, ...args) {
    const own = ["--decisions", `${++servers}.sqlite`, "--reviewer", "Astrid"];
    const server = await serve([...own, ...args], { cwd: folder, env });
    test.after(server.stop);
    return server.address;
  }
  return { write, run, start };
}

export async function serve(args, options = {}) {
  const child = spawn(ENTYDIG, ["serve", "--port", "0", ...args], options);
  const lines = createInterface({ input: child.stdout });
  const [address] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  assert.ok(address, `the server did not start: ${child.stderr.read()}`);
  return { address, stop: () => child.kill() };
}

export function launch() {
  const found = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  const executablePath = process.env.CHROMIUM ?? found().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A tab that fails its test on a script error, or on a request to another address. */
export async function open(test, browser, address, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(address).origin) faults.push(request.url());
  });
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/** Waits until an element with this text is shown. */
export const shows = (page, selector, hasText) =>
  page.locator(selector, { hasText }).first().waitFor();

/** Presses a key that changes something, and waits until the page shows the outcome. */
export async function press(page, key) {
  const answered = page.waitForResponse((response) => response.request().method() === "POST");
  await page.keyboard.press(key);
  await answered;
  await page.waitForSelector("[aria-busy]", { state: "detached" });
}

export async function downloaded(page, name) {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name }).first().click();
  const download = await started;
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
}

/** The rows of a TSV file, as objects. */
export function rowsOf(text) {
  const [header, ...rows] = text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
}
