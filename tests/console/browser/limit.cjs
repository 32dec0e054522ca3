// The model's server answers 429, and asks for 40 seconds.
require("./user.cjs")(async ({ page, button, link, sees, open, picture }) => {
  await open("/generate");
  await button("Generate the plan").click();
  await sees("The provider is limiting the rate");
  const timer = page.getByRole("timer");
  const seconds = Number.parseInt(await timer.innerText(), 10);
  await timer.getByText(`${seconds - 1}s`).waitFor();
  await page.locator("dt:text-is('Auth') + dd").getByText("API key").waitFor();
  await picture("rate-limit");
  await button("Cancel").click();
  await button("Cancel the run").click();
  await link("Open the partial plan").click();
  await page.waitForURL("**/*.partial.md");
});
