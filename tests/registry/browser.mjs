// browser.mjs URL approve|decline: goes through the OAuth server's own pages, as its user "ada".
const [start, choice] = process.argv.slice(2);
const cookies = new Map();

async function visit(url, form) {
  const response = await fetch(url, {
    method: form ? "POST" : "GET",
    body: form,
    redirect: "manual",
    headers: { accept: "text/html", cookie: [...cookies.values()].join("; ") },
  });
  for (const cookie of response.headers.getSetCookie()) {
    cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
  }
  const next = response.headers.get("location");
  return next ? visit(new URL(next, url)) : response.text();
}

let page = await visit(start);
for (let step = 0; !page.includes("Sign-in Success"); ++step) {
  const action = page.match(/<form[^>]* action="([^"]+)"/)?.[1];
  if (!action || step === 6) {
    throw new Error(page);
  }
  const fields = page.matchAll(/type="hidden" name="([^"]+)" value="([^"]*)"/g);
  const form = new URLSearchParams([...fields].map(([, name, value]) => [name, value]));
  const declines = choice === "decline" && form.has("confirm");
  form.set("login", "ada");
  if (declines) {
    form.set("abort", "yes");
  }
  page = await visit(new URL(action, start), form);
  if (declines) {
    break;
  }
}
