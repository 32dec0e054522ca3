// A folder with nothing in it, and a console that goes away and comes back.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");

require("./user.cjs")(async (user, program, home) => {
  const { page, button, link, field, sees, picture } = user;
  const empty = {
    Runs: "Nothing has run here yet",
    Teams: "No teams yet",
    Squads: "No squads yet",
    Tracker: "This project has no tracker",
    Stories: "No stories yet",
    Generate: "There is no story to plan",
    Plans: "No plans yet",
    Memory: "Nothing is remembered yet",
    Cost: "Nothing was spent",
  };
  await picture("empty-dashboard");
  for (const [name, words] of Object.entries(empty)) {
    await link(name).click();
    await sees(words);
  }
  await user.refused(404, () => user.open("/stories/none/such"));
  await button("Try again").waitFor();

  const options = { env: { ...process.env, HOME: home } };
  const token = "the-same-after-a-restart";
  const serve = async () => {
    const server = spawn(program, ["console", "--no-open", "--token", token], options);
    await once(server.stdout, "data");
    return server;
  };
  const squads = (...words) => execFileSync(program, words, options).toString();
  require("node:fs").writeFileSync(
    "r.json",
    '{"name": "r", "agents": [{"name": "a", "run": "true", "approval": true}]}',
  );
  let server = await serve();
  try {
    await page.goto("http://localhost:4571/runs");
    await field("Address or token").fill(`http://127.0.0.1:4571/?t=${token}`);
    await button("Open").click();
    await sees("Nothing has run here yet");
    squads("run", "r.json", "From a terminal", "--detach");
    await link("From a terminal").click();
    await link("Events").click();
    await sees("a is waiting for you");

    const tabs = [];
    while (tabs.length < 7) {
      tabs.push(await page.context().newPage());
      await tabs.at(-1).goto(`http://localhost:4571/runs/last?view=events&t=${token}`);
      await tabs.at(-1).locator(".event").getByText("asked").waitFor();
      assert.doesNotMatch(tabs.at(-1).url(), /last/);
    }
    await Promise.all(tabs.map((tab) => tab.close()));

    server.kill("SIGKILL");
    await sees("Reconnecting");
    squads("approve");
    squads("attach", "last");
    server = await serve();
    await sees("1 of 1");
    await sees("ended");
    const { events } = JSON.parse(squads("logs", "last", "--events", "--json"));
    assert.deepEqual(
      await page.locator(".event .kind").allInnerTexts(),
      events.map((event) => event.type),
    );
    await page.goto("about:blank");
    user.forgetErrors(/localhost:4571|about:blank/);
  } finally {
    server.kill();
  }
});
