// Opens the console in Chromium for a script, and fails it if the page has logged an error.
const assert = require("node:assert/strict");
const axe = require("axe-core");
const { chromium } = require("playwright-core");

function helpers(page, errors, origin) {
  const role =
    (kind) =>
    (name, within = page) =>
      within.getByRole(kind, { name, exact: typeof name === "string" });
  const user = {
    page,
    button: role("button"),
    link: role("link"),
    field: (label) => page.getByLabel(label, { exact: true }),
    dialog: page.getByRole("dialog"),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    settled: () =>
      page.waitForFunction(
        () => document.querySelector("h1") && !document.querySelector("[aria-busy=true]"),
      ),
    async open(path) {
      await page.goto(origin + path);
      await user.settled();
    },
    /** Chromium logs each refused request as an error. */
    async refused(status, act) {
      await Promise.all([
        page.waitForEvent("console", (message) => message.text().includes(`status of ${status}`)),
        act(),
      ]);
      errors.splice(
        errors.findIndex((error) => error.includes(`status of ${status}`)),
        1,
      );
    },
    forgetErrors: (pattern) =>
      errors.splice(0, errors.length, ...errors.filter((error) => !pattern.test(error))),
    async audit(name, only) {
      await page.evaluate(`window.axe || (() => {${axe.source}})(); 0`);
      const { violations } = await page.evaluate(
        (runOnly) => window.axe.run({ resultTypes: ["violations"], runOnly }),
        only,
      );
      for (const { id, impact, nodes } of violations) {
        if (impact === "serious" || impact === "critical") {
          errors.push(`${name}: ${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`);
        }
      }
    },
    async picture(name) {
      if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
      }
    },
  };
  return user;
}

module.exports = async function asUser(script, url = process.env.CONSOLE) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
  });
  const context = await browser.newContext({
    viewport: { width: 1360, height: 900 },
    colorScheme: "dark",
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const page = await context.newPage();
  const { origin } = new URL(url);
  const errors = [];
  page.setDefaultTimeout(20_000);
  page.on(
    "console",
    (message) =>
      message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
  );
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on(
    "request",
    (request) => request.url().startsWith(origin) || errors.push(`it asked for ${request.url()}`),
  );
  const user = helpers(page, errors, origin);
  try {
    await page.goto(url);
    await user.settled();
    assert.equal(page.url(), `${origin}/`);
    await script(user, ...process.argv.slice(2));
    assert.equal(errors.join("\n"), "");
  } catch (error) {
    console.error(
      error.stack,
      `\nAt ${page.url()}:\n`,
      (await page.innerText("main")).replaceAll("\n", " | ").slice(-1500),
    );
    await user.picture("failure");
    process.exitCode = 1;
  } finally {
    await browser.close();
  }
};
