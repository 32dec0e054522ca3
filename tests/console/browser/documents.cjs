// Stories and plans, mostly by keyboard.
const assert = require("node:assert/strict");
const fs = require("node:fs");

require("./user.cjs")(async (user) => {
  const { page, button, link, field, dialog, sees, audit, picture } = user;
  const { keyboard } = page;
  const file = ".squad/stories/shipping/crème-brûlée/intake.md";

  await keyboard.type("ns");
  await dialog.waitFor();
  await audit("new story");
  await keyboard.type("shipping");
  await field("Title").fill("Crème brûlée");
  await picture("new-story");
  await keyboard.press("Enter");
  const editor = field("The story's markdown");
  await editor.waitFor();

  // What is typed outlasts a reload, and is not saved over another's change.
  await editor.fill("Mine\ngd");
  await editor.pressSequentially(" gs");
  await page.reload();
  assert.equal(await editor.inputValue(), "Mine\ngd gs");
  fs.writeFileSync(file, "Theirs\r\n");
  await user.refused(409, () => editor.press("Control+s"));
  await sees("Theirs");
  await picture("conflict");
  assert.equal(fs.readFileSync(file, "utf8"), "Theirs\r\n");
  await button("Replace it with mine").click();
  await sees("Saved.");
  assert.equal(fs.readFileSync(file, "utf8"), "Mine\r\ngd gs");

  fs.writeFileSync(
    file,
    `<script>window.ran = 1</script> <img src=x onerror="window.ran = 1">\n
[a](javascript:window.ran=1) [b](/api/meta) [c](data:text/html,x) ![d](https://shop.example/d.png)\n
| One |\n|--:|\n| 1 |\n`,
  );
  await user.open("/stories/shipping/crème-brûlée");
  await sees("<script>");
  assert.equal(await page.locator(".markdown :is(script, img, [style])").count(), 0);
  assert.deepEqual(await page.locator(".markdown a").evaluateAll((all) => all.map((a) => a.href)), [
    "https://shop.example/d.png",
  ]);
  assert.equal(await page.evaluate(() => window.ran), undefined);

  await button("Delete").click();
  await button("Delete it").click();
  await link("Trash").click();
  assert.ok(!fs.existsSync(file));
  await button("Restore").click();
  await sees("The trash is empty");
  assert.ok(fs.existsSync(file));

  await user.open("/plans/checkout/01-story-apply-a-gift-card.md");
  await button("Delete").click();
  await page.getByLabel("Delete it for good").check();
  await button("Delete it").click();
  await sees("No plans yet");
  await link("Trash").click();
  await sees("The trash is empty");

  await keyboard.type("gr");
  await link("Copy mode").click();
  await field("Story").selectOption("search/forgive-typing-mistakes");
  await button("Compose the prompt").click();
  await button("Copy full prompt").click();
  await picture("copy-mode");
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    fs.readFileSync(".squad/.last-copy-prompt.md", "utf8"),
  );

  const keys = { s: "/stories", p: "/plans", c: "/config", k: "/secrets", t: "/tracker", d: "/" };
  for (const [key, path] of Object.entries(keys)) {
    await keyboard.type(`g${key}`);
    await page.waitForURL((url) => url.pathname === path);
  }
  await keyboard.type("gs", { delay: 1300 });
  assert.equal(new URL(page.url()).pathname, "/");
  await keyboard.press("?");
  await sees("Keyboard shortcuts");
  await keyboard.press("Escape");
  await dialog.waitFor({ state: "hidden" });

  await button("Compact").click();
  await button("Use the light theme").click();
  await page.reload();
  await user.settled();
  assert.deepEqual(await page.evaluate(() => ({ ...document.documentElement.dataset })), {
    theme: "light",
    density: "compact",
  });
  await button("Harbour Shop").click();
  await dialog.getByText("this one").click();
  await sees("Copied.");
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    `cd '${process.cwd()}' && squads console`,
  );
});
