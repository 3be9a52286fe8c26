// Every operation in openapi.json is called, and its request and answer must fit their schemas.

import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { sandbox, THESAURUS } from "./support.js";

test("the API is as described", async (t) => {
  const address = await sandbox().start(t);
  const { paths, components } = await (await fetch(`${address}api/openapi.json`)).json();
  const ajv = new Ajv({ strict: false });
  const operations = new Map();
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, about] of Object.entries(methods)) {
      operations.set(about.operationId, { path, method, ...about });
    }
  }
  const uncalled = new Set(operations.keys());

  async function call(id, query = {}, body = undefined) {
    const { path, method, requestBody, responses, parameters = [] } = operations.get(id);
    const check = ({ schema }, value) =>
      assert.ok(ajv.validate({ ...schema, components }, value), `${id}: ${ajv.errorsText()}`);
    const names = parameters.map((known) => known.name ?? known.$ref.split("/").pop());
    for (const name of Object.keys(query)) assert.ok(names.includes(name), `${id}: ${name}`);
    const sent = requestBody?.content["application/json"];
    if (sent) check(sent, body);
    const url = new URL(`${path}?${new URLSearchParams(query)}`, address);
    const response = await fetch(url, { method, body: sent ? JSON.stringify(body) : body });
    const text = await response.text();
    assert.equal(response.status, 200, `${id}: ${text}`);
    uncalled.delete(id);
    const [[type, content]] = Object.entries(responses[200].content);
    assert.ok(response.headers.get("content-type").startsWith(type), id);
    if (type !== "application/json") return text;
    check(content, JSON.parse(text));
    return JSON.parse(text);
  }

  const text = "Spara filen på datorn med ostmusen.";
  for (const id of ["health", "openapi", "about"]) await call(id);
  await call("tag", { explain: true }, { text });
  await call("tag", {}, [{ text }, { text, start: 6, end: 11, id: 7 }]);
  await call("tagDocument", { format: "lines", to: "conllu" }, text);
  await call("correct", {}, { text, start: 6, end: 11, sense: "fil..4" });
  await call("explain", {}, { text });
  await call("corrections");
  await call("lookup", { word: "fil" });
  assert.deepEqual(await call("words", { prefix: "MUS" }), ["musik", "mus"]);
  await call("graph", { sense: "fil..4" });

  const { item, version } = (await call("upload", { name: "words.tsv" }, THESAURUS)).current;
  const { undo } = await call("decide", { at: 1 }, { item, version, verdict: "none" });
  assert.equal((await call("review", { item })).current.decision.verdict, "none");
  await call("undo", {}, { action: undo.action });
  const { count } = await call("forecast", { threshold: 0.1 });
  await call("accept", { status: "accepted" }, { threshold: 0.1, count });
  assert.ok((await call("propose", { kind: "proposal" }, { threshold: 0.01 })).current.sense);
  await call("classes");
  await call("export");
  assert.deepEqual([...uncalled], []);
});
