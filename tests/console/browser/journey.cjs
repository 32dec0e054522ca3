// From a ticket to landed work, with the real Claude Code.
require("./user.cjs")(async ({ page, button, link, field, dialog, sees, audit, picture }) => {
  await link("Tracker").click();
  await field("Words, or a ticket's id").fill("invoice");
  await page.keyboard.press("Enter");
  await page.getByText("Export orders as CSV").waitFor({ state: "hidden" });
  await button("Import ENG-1").click();
  await sees("Business customers want");
  await field("Feature").fill("checkout");
  await button("Import as a story").click();

  await link("Generate a plan").click();
  await button("Generate the plan").click();
  await sees("I will start with the checkout.");
  await page
    .getByRole("region", { name: "Transcript" })
    .getByText("Read", { exact: true })
    .waitFor();
  await sees("75%");
  await link("Open the plan").click();
  await sees("Add the invoice method");

  await link("Run the plan").click();
  await button("Preview").click();
  await sees("after task-1");
  await button("Start").click();
  await sees("src/checkout.js");
  await field("Tell task-1 something").fill("Allow 45 days");
  await button("Steer").click();
  await sees("task-1 is waiting for you");
  await audit("a question");
  await picture("question");
  await button("Approve").click();
  await sees("2 of 2");

  await link("Artifact").click();
  await page.locator("strong", { hasText: "45 days" }).waitFor();
  await link("Receipt").click();
  await sees("./check.sh");
  await link("Diff").click();
  await sees("due=45");
  await link("Changes").click();
  await sees("src/invoice.js");
  await button("Land").click();
  await button("Land the work", dialog).click();
  await button("Undo").waitFor();
});
