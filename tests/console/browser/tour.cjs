// Every view of a busy project. With SCREENSHOTS set, it saves a picture of each in each theme.
const assert = require("node:assert/strict");

require("./user.cjs")(async (user, live, team, planned, all) => {
  const { page, sees, audit, picture } = user;
  const views = {
    dashboard: ["/", "Token spend"],
    runs: ["/runs", "Move coupons to their own table"],
    "planning-runs": ["/runs?kind=planning", "sub"],
    run: [`/runs/${live}?task=api`, "Cards work as before"],
    timeline: [`/runs/${live}?view=timeline&task=api&pane=receipt`, "./check.sh"],
    events: [`/runs/${live}?view=events`, "sleep 100"],
    changes: [`/runs/${live}?view=changes`, "sendInvoice"],
    "planning-run": [`/runs/${planned}`, "Run identity"],
    start: ["/start", "What to run"],
    teams: ["/teams", team],
    board: [`/runs/${team}`, "on #2"],
    squads: ["/squads", "the reminder mail is live"],
    tracker: ["/tracker", "Open its story"],
    stories: ["/stories", "Forgive typing mistakes"],
    story: ["/stories/checkout/ENG-1", "Business customers"],
    generate: ["/generate", "Billed by the token"],
    plans: ["/plans", "Pay by invoice"],
    plan: ["/plans/checkout/02-story-eng-1.md", "A company number"],
    compare: ["/plans/checkout/diff", "gift-card"],
    memory: ["/memory?text=payment", "idempotent"],
    sessions: ["/sessions", "claude · tests"],
    cost: ["/cost?by=model", "claude-opus-4-5"],
    config: ["/config?group=planner", "Authentication"],
    secrets: ["/secrets", "Test connection"],
    doctor: ["/doctor", "PASS"],
  };
  const theme = (name) =>
    page.evaluate((it) => (document.documentElement.dataset.theme = it), name);
  const narrowOnes = all ? Object.keys(views) : ["dashboard", "run", "board", "config", "cost"];
  for (const [name, [path, text]] of Object.entries(views)) {
    await user.open(path);
    await sees(text);
    await user.settled();
    await audit(name);
    await picture(`${name}-dark`);
    await theme("light");
    await audit(`${name}, light`, ["color-contrast"]);
    await picture(`${name}-light`);
    if (narrowOnes.includes(name)) {
      await page.setViewportSize({ width: 390, height: 900 });
      await picture(`${name}-narrow`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, name);
      await page.setViewportSize({ width: 1360, height: 900 });
    }
  }

  await user.refused(404, () => user.open("/runs/kit01-0123"));
  await sees("Reading the search index first.");
  await sees("summary only");
  assert.equal(await page.locator("dt:text-is('Auth') + dd").innerText(), "—");

  await page.keyboard.press("Control+k");
  await page.keyboard.type("gift");
  await page.getByRole("option").nth(1).waitFor();
  await audit("palette");
  await picture("palette");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL("**/plans/checkout/01-story-apply-a-gift-card.md");
});
