// issuer.mjs OPTIONS: a real OAuth server, and a private registry that accepts its tokens. It prints
// their addresses, and then a line for each request.
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const options = JSON.parse(process.argv[2]);
const [issuerServer, registryServer] = [createServer(), createServer()];
const listen = async (server) => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
};
const issuer = await listen(issuerServer);
const registry = await listen(registryServer);
console.log(JSON.stringify({ issuer, registry }));
console.info = () => {};

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "squads",
      token_endpoint_auth_method: "none",
      grant_types: ["urn:ietf:params:oauth:grant-type:device_code", "refresh_token"],
      response_types: [],
      redirect_uris: [],
    },
  ],
  claims: { openid: ["sub"], email: ["email"] },
  findAccount: (_, id) => ({
    accountId: id,
    claims: () => ({ sub: id, email: `${id}@example.com` }),
  }),
  features: {
    deviceFlow: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({
        scope: "recipes",
        audience,
        accessTokenFormat: "opaque",
      }),
    },
  },
  ttl: { DeviceCode: options.codeSeconds ?? 600, AccessToken: options.tokenSeconds ?? 3600 },
});

// The provider names no interval, which would mean five seconds, and never says slow_down itself.
let slowDowns = options.slowDowns ?? 0;
provider.use(async (context, next) => {
  await next();
  if (context.path === "/device/auth" && context.status === 200) {
    context.body.interval = 0.05;
  }
  if (context.body?.error === "authorization_pending" && slowDowns-- > 0) {
    context.body = { error: "slow_down" };
  }
  console.log(
    context.path,
    context.oidc?.params?.grant_type ?? "",
    context.body?.error ?? context.status,
  );
});
issuerServer.on("request", provider.callback());

let newest;
provider.on("access_token.saved", (token) => {
  newest = token;
});

registryServer.on("request", async (request, response) => {
  const send = (status, body) => response.writeHead(status).end(JSON.stringify(body));
  if (request.url === "/.well-known/oauth-protected-resource" && !options.nameless) {
    const resource = options.resource ?? registry;
    return send(200, { resource, authorization_servers: [issuer], scopes_supported: ["recipes"] });
  }
  if (request.url === "/end-token") {
    await newest.destroy();
    return send(200, {});
  }
  if (request.url === "/end-grant") {
    await Promise.all([newest.destroy(), provider.RefreshToken.revokeByGrantId(newest.grantId)]);
    return send(200, {});
  }
  const token = await provider.AccessToken.find(request.headers.authorization?.slice(7) ?? "-");
  if (!token || (!options.nameless && token.aud !== registry)) {
    return send(401, {});
  }
  return send(
    200,
    request.url === "/index.json"
      ? { version: 1, recipes: [{ name: "private", url: "private.json" }] }
      : { name: "private", agents: [{ name: "a", prompt: "Look." }] },
  );
});
