// For bench/serve.py: presses Enter in a running server's Review view, and prints as JSON the
// milliseconds from each key to the frame that shows the next entry.
//   node browser/latency.js ADDRESS COUNT

import { launch } from "./support.js";

const browser = await launch();
const page = await browser.newPage();
await page.goto(process.argv[2]);
await page.waitForSelector("[name=class] option", { state: "attached" });
const times = await page.evaluate(async (count) => {
  const times = [];
  while (times.length < count) {
    await new Promise((resume) => setTimeout(resume, 30 + 17 * Math.random()));
    const start = performance.now();
    const changed = new Promise((done) => {
      const stage = document.querySelector(".stage");
      new MutationObserver((_, self) => done(self.disconnect())).observe(stage, {
        childList: true,
      });
    });
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    await changed;
    // A task queued from a frame's callback runs once that frame is laid out and painted.
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    times.push(performance.now() - start);
  }
  return times;
}, Number(process.argv[3]));
console.log(JSON.stringify(times));
await browser.close();
