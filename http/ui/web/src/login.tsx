import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { caller, changed, get, lapsed, write, type Caller } from "./core/api";
import { capital } from "./core/format";
import { Form, Modal } from "./parts/forms";
import { Icon } from "./parts/icons";

export async function identify(): Promise<void> {
  caller.set(await get<Caller>("/api/auth/me"));
  lapsed.set(false);
  changed();
}

export async function logOut(): Promise<void> {
  await write("POST", "/api/auth/logout");
  sessionStorage.clear();
  caller.set(null);
}

async function logIn(values: Record<string, string>): Promise<void> {
  await write("POST", "/api/auth/login", values);
  await identify().catch(() => {
    throw new Error("The password is right, but the browser did not keep the login. It keeps one only over HTTPS, or on localhost");
  });
}

/** Why the server refused a sign-on, which it says in a cookie. It is shown once. */
function takeRefusal(): string {
  const refusal = /(?:^|; )sign_on_refusal=([^;]*)/.exec(document.cookie)?.[1] ?? "";
  if (refusal) document.cookie = "sign_on_refusal=; Path=/ui; Max-Age=0; Secure";
  return capital(decodeURIComponent(refusal));
}

function SignOn(): VNode | null {
  const [offered, setOffered] = useState(false);
  const [refusal] = useState(takeRefusal);
  useEffect(() => {
    // If this fails, the password form still works, and says what is wrong.
    get<{ oidc: boolean }>("/api/auth/methods").then(
      (methods) => setOffered(methods.oidc),
      () => setOffered(false),
    );
  }, []);
  return offered ? (
    <div class="sign-on">
      <a class="button primary" href={`/api/auth/oidc/login?next=${encodeURIComponent(location.pathname + location.search)}`}>
        Log in with single sign-on
      </a>
      {refusal && (
        <p class="problem" role="alert">
          {refusal}
        </p>
      )}
      <p class="about">or with a password</p>
    </div>
  ) : null;
}

function LoginForm(): VNode {
  return (
    <Form verb="Log in" submit={logIn} keep>
      <label class="field">
        <span>User name</span>
        <input name="username" autocomplete="username" required autofocus />
      </label>
      <label class="field">
        <span>Password</span>
        <input name="password" type="password" autocomplete="current-password" required />
      </label>
    </Form>
  );
}

export function LoginAgain(): VNode | null {
  return lapsed.use() ? (
    <Modal
      title="Your login has ended"
      close={() => {
        lapsed.set(false);
        caller.set(null);
      }}
    >
      <SignOn />
      <LoginForm />
    </Modal>
  ) : null;
}

export function Login(): VNode {
  return (
    <main class="login">
      <h1 class="brand">
        <Icon name="custody" /> Custody
      </h1>
      <div class="card">
        <SignOn />
        <LoginForm />
      </div>
      <p class="about">
        The first start printed the password of <code>admin</code>.
      </p>
    </main>
  );
}
