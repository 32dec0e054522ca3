// For the benchmark. Prints how late events are drawn, and how long frames take in a large run.
require("./user.cjs")(async ({ page, open, sees, button }, large) => {
  await page.addInitScript(() => {
    window.delays = [];
    window.EventSource = class extends EventSource {
      constructor(url) {
        super(url);
        this.addEventListener("events", ({ data }) => {
          const { at } = JSON.parse(data)[0];
          requestAnimationFrame(() => window.delays.push(Date.now() - at));
        });
      }
    };
  });
  await open("/runs/last");
  await button("Approve").click();
  await sees("61 of 61");
  const delays = await page.evaluate(() => window.delays.slice(1));

  const frames = [];
  let loadMs = 0;
  for (const view of ["events", "timeline", "graph"]) {
    const began = Date.now();
    await open(`/runs/${large}?view=${view}`);
    await page.waitForFunction(
      (it) =>
        it === "graph"
          ? document.querySelector(".transcript")
          : document.querySelector("[data-events]")?.dataset.events >= 100_000,
      view,
    );
    loadMs ||= Date.now() - began;
    await page.waitForTimeout(view === "graph" ? loadMs : 0);
    const times = await page.evaluate(async () => {
      const box = document.querySelector(".window");
      const all = [];
      box.scrollTop = 0;
      for (let frame = 0; frame < 120; frame++) {
        box.scrollTop += 120;
        all.push(await new Promise(requestAnimationFrame));
      }
      return all.slice(1).map((time, at) => time - all[at]);
    });
    frames.push(...times);
  }
  console.log(JSON.stringify({ delays, frames, loadMs }));
});
