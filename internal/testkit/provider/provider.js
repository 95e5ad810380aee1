// Runs oidc-provider on a free loopback port, which it prints, until its standard input ends.
// Its one argument is a file of settings. The people in it are read again at each login.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const settings = () => JSON.parse(readFileSync(process.argv[2], "utf8"));
const { issuer, key, client } = settings();

const provider = new Provider(issuer, {
  clients: [client],
  jwks: { keys: [key] },
  cookies: { keys: ["only for tests"] },
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["preferred_username"], groups: ["groups"] },
  // The built-in pages load a font from another host.
  features: { devInteractions: { enabled: false } },
  renderError: (ctx, out) => (ctx.body = out),
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...settings().people[sub] }) }),
});

// Whoever the settings say is at the keyboard logs in and consents. If nobody is, the login is declined.
async function interact(request, response) {
  const accountId = settings().present;
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
const server = createServer((request, response) => (request.url.startsWith("/interaction/") ? interact : serve)(request, response));
server.listen(0, "127.0.0.1", () => console.log(`port ${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
