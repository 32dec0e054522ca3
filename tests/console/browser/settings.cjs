// Config, secrets, the doctor, squads and a team.
const assert = require("node:assert/strict");
const fs = require("node:fs");

const read = (path) => fs.readFileSync(path, "utf8");

async function config({ page, button, link, field, sees, open, refused, picture }) {
  await open("/config?group=planner");
  await field("planner.provider").selectOption("openai");
  await field("Authentication").selectOption("subscription");
  await sees("Subscription auth cannot use this runtime");
  assert.ok(await button("Save").isDisabled());
  await field("planner.provider").selectOption("anthropic");
  await sees("No Claude login detected");
  await picture("no-login");
  await field("planner.budget.maxCostUsd").fill("lots");
  await refused(400, () => button("Save").click());
  await page.getByRole("alert").getByText("planner.budget.maxCostUsd").waitFor();
  await field("planner.budget.maxCostUsd").fill("3");
  await page.reload();
  await button("Save").click();
  await sees("Saved.");
  assert.match(read(".squad/config.yaml"), /^# Ours\n.*anthropic: subscription.*maxCostUsd: 3/s);

  await link("YAML").click();
  const editor = field("The config's YAML");
  await sees("Discard");
  await page.waitForFunction(() => document.querySelector("textarea").value.includes("maxCostUsd"));
  const before = read(".squad/config.yaml");
  await editor.fill(`${before}workspace: nowhere\n`);
  await refused(400, () => button("Save").click());
  await page.getByRole("alert").getByText("workspace").waitFor();
  assert.equal(read(".squad/config.yaml"), before);
  await button("Discard").click();
}

async function secrets({ page, button, field, dialog, sees, open, refused, picture }, home) {
  await open("/stories");
  await button("New story").click();
  await field("Feature").fill("shop");
  await field("Title").fill("Pay");
  await button("Create").click();
  await dialog.waitFor({ state: "hidden" });
  await open("/generate");
  await refused(400, () => button("Generate the plan").click());
  await sees("No Claude credential available");
  await picture("no-credential");

  await open("/secrets");
  await sees("Not signed in");
  await button("Check again").click();
  await sees("Could not verify");
  fs.writeFileSync(
    `${home}/.cache/claude-says`,
    '{"loggedIn": true, "email": "me@shop.example", "orgName": "Harbour", "subscriptionType": "max"}',
  );
  await button("Check again").click();
  await sees("me@shop.example · Harbour · max");

  await button("Test connection").click();
  await sees("It works");
  await button("Set the secret for OpenAI").click();
  await field("Key or token").fill("sk-0123456789abcdefghijklmnopqrWXYZ");
  await button("Store").click();
  await sees("••••WXYZ");
  assert.doesNotMatch(await page.content(), /0123456789abcdef/);

  fs.appendFileSync(
    ".squad/secrets.yaml",
    "planner: {anthropicOauthToken: sk-ant-oat01-0123456789abcdefTOKN}\n",
  );
  await open("/secrets");
  await sees("only a fallback");
  await sees("••••TOKN");
  await picture("subscription");
  await button("Remove").click();
  await sees("Not signed in");
  await button(/Remove the openai secret/).click();
  await button("Remove it").click();
  await dialog.waitFor({ state: "hidden" });
  assert.doesNotMatch(read(`${home}/.squad/secrets.yaml`), /WXYZ/);

  fs.chmodSync(`${home}/.squad/secrets.yaml`, 0o644);
  await open("/doctor");
  await button(/^Apply/).click();
  await button(/^Apply/).waitFor({ state: "hidden" });
  assert.equal(fs.statSync(`${home}/.squad/secrets.yaml`).mode & 0o777, 0o600);
}

async function squads({ page, button, link, field, dialog, sees, open }) {
  await open("/squads");
  await field("Backend of growth").selectOption("codex");
  await button("Apply").click();
  await sees("growth now runs on codex.");
  await field("A new goal for growth").fill("Offer <b>gift</b> wrap");
  await page.keyboard.press("Enter");
  await button("Complete goal 3 of growth").click();
  await button("Complete goal 3 of growth").waitFor({ state: "hidden" });
  assert.match(read(".agents/squads/growth/SQUAD.md"), /codex.*\[x\] Offer <b>gift<\/b> wrap/s);

  await link("Memory").click();
  await field("Search the memory").fill("webhooks");
  await page.locator("mark", { hasText: "webhook" }).waitFor();
  await link(/engineering\/shared/).click();
  await sees("whole cents");

  await link("Teams").click();
  await button("Add a teammate").click();
  await field("Name").fill("ada");
  await field("Backend").selectOption("worker");
  await button("Add", dialog).click();
  await button("Add a task").click();
  await field("What is to be done").fill("Count the stock");
  await page.keyboard.press("Control+Enter");
  await page.locator(".column", { hasText: "Done" }).getByText("Count the stock").waitFor();
  await field("Message").fill("Thank you");
  await button("Send").click();
  await sees("→ ada");
  await button("Dismiss all").click();
  await button("Add a task").waitFor({ state: "hidden" });
}

require("./user.cjs")(async (user, home) => {
  await config(user);
  await secrets(user, home);
  await squads(user);
});
