// The page, used as a lexicographer uses it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { downloaded, launch, open, press, rowsOf, sandbox, shows, THESAURUS } from "./support.js";

const box = sandbox();
const browser = await launch();
after(() => browser.close());
box.write("words.tsv", THESAURUS);

/** The Review view, in the file's order. */
async function reviewing(t, address) {
  const page = await open(t, browser, address ?? (await box.start(t, "words.tsv")));
  await page.getByLabel("Order").selectOption("class");
  await shows(page, ".crumbs", "föda");
  return page;
}

const offered = (page) =>
  page.locator(".alternatives > li").evaluateAll((rows) => rows.map((row) => row.dataset.id));

const upload = (page, name, text) =>
  page.setInputFiles("[type=file]", { name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("entries are reviewed by keyboard, survive a reload, and are undone and exported", async (t) => {
  const page = await reviewing(t);
  assert.equal(await page.locator(".paragraph").innerText(), "mjölk, fil, ost, grädde");
  assert.equal((await offered(page))[0], "fil..3");
  await press(page, "Enter");

  await shows(page, ".crumbs", "redskap");
  const second = (await offered(page))[1];
  await page.keyboard.press("c");
  await page.keyboard.type("ns1 osäker");
  await page.keyboard.press("Enter");
  await press(page, "2");

  await shows(page, ".card h2", "mus");
  await page.keyboard.press("Shift+Digit1");
  await page.keyboard.press("Shift+Digit2");
  await press(page, "Enter");
  await press(page, "n");
  await press(page, "s");
  await shows(page, ".empty", "The queue is empty");

  await page.reload();
  await shows(page, ".progress", "4 decided 1 skipped 0 open");
  await press(page, "u");
  await shows(page, ".card h2", "band");
  await shows(page, ".progress", "4 decided 1 open");

  const { name, text } = await downloaded(page, "Export");
  assert.equal(name, "words.reviewed.tsv");
  const rows = rowsOf(text).filter((row) => row.link_status !== "unambiguous");
  assert.deepEqual(
    rows.map((row) => [row.word, row.sense, row.link_status, row.reviewed_by, row.review_comment]),
    [
      ["fil", "fil..3", "reviewed", "Astrid", ""],
      ["fil", second, "reviewed", "Astrid", "ns1 osäker"],
      ["mus", "mus..1|mus..2", "reviewed", "Astrid", ""],
      ["fil", "", "rejected", "Astrid", ""],
      ["band", "band..2", "automatic", "", ""],
    ],
  );
});

test("a key that is held down decides one entry, and so does a double click", async (t) => {
  const page = await reviewing(t);
  await page.keyboard.down("Enter");
  await shows(page, ".crumbs", "redskap");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await page.keyboard.press("j");
  await shows(page, ".card h2", "mus");
  await page.locator(".digit").first().dblclick({ delay: 300 });
  await page.reload();
  await shows(page, ".progress", "2 decided 3 open");
});

test("a second tab is told what the first one decided", async (t) => {
  const address = await box.start(t, "words.tsv");
  const [first, second] = [await reviewing(t, address), await reviewing(t, address)];
  await first.getByLabel("Reviewer").fill("Bo");
  await first.getByLabel("Reviewer").blur();
  await press(first, "Enter");
  await press(second, "n");
  await shows(second, "#notice", "Bo has decided it");
  await shows(second, ".history", "Bo chose fil3");
  await press(second, "n");
  const rows = rowsOf((await downloaded(first, "Export")).text);
  assert.deepEqual([rows[1].link_status, rows[1].reviewed_by], ["rejected", "Astrid"]);
});

test("all above a threshold are accepted, kept apart, and undone at once", async (t) => {
  const page = await reviewing(t);
  await page.keyboard.press("a");
  await page.getByRole("slider").fill("1");
  await shows(page, ".forecast", /^5 open entries, with about \d\.\d errors/);
  await page.getByRole("button", { name: "Accept 5" }).click();
  await shows(page, ".progress", "0 decided 5 accepted 0 open");
  const row = rowsOf((await downloaded(page, "Export")).text)[1];
  assert.deepEqual(
    [row.sense, row.link_status, row.review_outcome],
    ["fil..3", "automatic", "accepted"],
  );
  await press(page, "u");
  await shows(page, ".progress", "0 decided 5 open");
});

test("a proposal is reviewed with the same keys, and joins its paragraph", async (t) => {
  const page = await reviewing(t);
  await page.getByRole("button", { name: "Proposals" }).click();
  await page.getByRole("button", { name: "Find proposals", exact: true }).click();
  await page.getByRole("textbox", { name: "Words" }).fill("kefir");
  await page.locator("dialog .primary").click();
  await page.waitForSelector("dialog", { state: "detached" });
  await shows(page, ".card h2", "kefir");
  await press(page, String((await offered(page)).indexOf("föda") + 1));
  const row = rowsOf((await downloaded(page, "Export")).text)[4];
  assert.deepEqual(
    [row.class, row.word, row.sense, row.link_status, row.review_outcome],
    ["föda", "kefir", "kefir..1", "reviewed", "added"],
  );
});

test("keys decide nothing while another thesaurus is being opened", async (t) => {
  const page = await reviewing(t);
  const posted = [];
  page.on("request", (request) => request.method() === "POST" && posted.push(request.url()));
  await page.route(/api\/thesaurus/, async (route) => {
    await page.keyboard.press("n");
    await route.continue();
  });
  await upload(page, "other.tsv", THESAURUS);
  await shows(page, "h1", "other.tsv");
  assert.equal(posted.length, 1, posted.join(" "));
});

test("markup in an uploaded thesaurus stays text, and so does a formula", async (t) => {
  const page = await open(t, browser, await box.start(t));
  await shows(page, ".empty", "Open a thesaurus");
  await upload(page, "bad.tsv", "class\tterm\nföda\tfil\n");
  await shows(page, "#notice", "no column named word");

  const markup = "<img src=x onerror=alert(1)>";
  await upload(
    page,
    `${markup}.tsv`,
    `class\tword\n${markup}\tfil\n${markup}\t<u>ost\n=1+1\t=A1\n`,
  );
  await shows(page, ".crumbs", markup);
  assert.equal(await page.locator(".paragraph").innerText(), "fil, <u>ost");
  assert.equal(await page.locator("img, u").count(), 0);
  await page.getByLabel("Comment").fill("=2+2");
  await page.keyboard.press("Enter");
  await press(page, "Enter");
  const rows = rowsOf((await downloaded(page, "Export")).text);
  assert.deepEqual(
    [rows[0].review_comment, rows[2].class, rows[2].word],
    ["'=2+2", "'=1+1", "'=A1"],
  );
});

test("a correction in Tag is kept, and exported as a corpus that a model learns from", async (t) => {
  const page = await open(t, browser, `${await box.start(t)}#tag`);
  const text = "😀 <b>Spara</b> filen på datorn.";
  await page.getByLabel("Text").fill(`Ost och mjölk. ${text}`);
  await press(page, "Control+Enter");
  await shows(page, ".panel h2", "filen");
  assert.equal(await page.locator(".reading").innerText(), `Ost och mjölk. ${text}`);
  assert.equal((await offered(page))[0], "fil..4");
  await press(page, String((await offered(page)).indexOf("fil..2") + 1));
  await shows(page, "#corpus", "(1)");

  await page.reload();
  await shows(page, ".reading .corrected", "filen");
  const corpus = (await downloaded(page, "Export corrections")).text;
  const record = JSON.parse(corpus);
  assert.equal([...record.text].slice(record.start, record.end).join(""), "filen");
  assert.equal(record.sense, "fil..2");
  box.write("corrections.jsonl", corpus);
  box.run("add", "corrections.jsonl", "--name", "mine");
  assert.match(
    box.run("lookup", "fil..2", "--model", "mine", "--examples", "99"),
    /\[filen\] på datorn/,
  );
});

test("the graph is walked from a word, and back", async (t) => {
  const page = await open(t, browser, `${await box.start(t)}#lexicon`);
  await page.getByLabel("Word").fill("musen");
  await page.keyboard.press("Enter");
  await shows(page, ".centre", "mus1");
  await page.locator(".graph path.secondary").waitFor({ state: "attached" });
  assert.equal(await page.locator(".graph path").count(), 3);
  await page.locator(".node[data-id='ost..1']").click();
  await shows(page, ".centre", "ost1");
  await shows(page, ".cloud", "mus1");
  await page.goBack();
  await shows(page, ".centre", "mus1");
});

test("with the embedded model, Tag and Lexicon work and the rest says what to do", async (t) => {
  const page = await open(t, browser, await box.start(t, "--model", "embedded"));
  await page.getByRole("button", { name: "Try an example" }).click();
  await page.locator(".reading .word", { hasText: "filen" }).click();
  await shows(page, ".panel h2", "filen");
  assert.equal((await offered(page))[0], "fil..4");
  const reasons = async (part) => (await page.locator(`${part} .reason`).allInnerTexts()).sort();
  assert.ok((await reasons(".panel")).includes("sparade"));
  assert.deepEqual(await reasons(".reading"), await reasons(".panel"));
  await page.getByRole("link", { name: "Review" }).click();
  await shows(page, ".empty", /Review needs the full model.*entydig setup/);
  await page.getByRole("link", { name: "Lexicon" }).click();
  await page.getByLabel("Word").fill("fil");
  await page.keyboard.press("Enter");
  await shows(page, ".articles", "fil4");
  await shows(page, ".empty", /The graph needs the full model.*entydig setup/);
});

test("no view is wider than a phone", async (t) => {
  const [address, viewport] = [await box.start(t, "words.tsv"), { width: 360, height: 700 }];
  const page = await open(t, browser, address, { viewport });
  const views = { review: ".card", "lexicon?word=mjölk": ".graph", tag: "textarea" };
  for (const [view, ready] of Object.entries(views)) {
    await page.goto(`${address}#${view}`);
    await page.waitForSelector(ready);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, view);
  }
});

test("a server with a token asks for it", async (t) => {
  const token = "sixteen-letters!";
  const page = await open(t, browser, await box.start(t, "words.tsv", "--token", token));
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await shows(page, ".progress", "5 open");
});

test("a page from another origin can neither read nor change decisions", async (t) => {
  const address = await box.start(t, "words.tsv");
  const desk = async () => (await fetch(`${address}api/review`)).json();
  const { item, version } = (await desk()).current;
  const other = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  await once(other, "listening");
  const page = await browser.newPage();
  t.after(() => page.close().then(() => other.close()));
  await page.goto(`http://127.0.0.1:${other.address().port}/`);
  const body = JSON.stringify({ item, version, verdict: "none" });
  const read = await page.evaluate(
    async ([address, body]) => {
      const blind = { method: "POST", mode: "no-cors", body };
      await fetch(`${address}api/review/decisions`, blind).catch(() => {});
      return fetch(`${address}api/review/export`).then(
        (r) => r.text(),
        () => "refused",
      );
    },
    [address, body],
  );
  assert.equal(read, "refused");
  assert.equal((await desk()).progress.decided, 0);
  // The same request from a program is taken, so it was the origin that was refused.
  await fetch(`${address}api/review/decisions`, { method: "POST", body });
  assert.equal((await desk()).progress.decided, 1);
});
