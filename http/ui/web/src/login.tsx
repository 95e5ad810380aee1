import type { VNode } from "preact";
import { caller, changed, get, lapsed, write, type Caller } from "./core/api";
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
        <LoginForm />
      </div>
      <p class="about">
        The first start printed the password of <code>admin</code>.
      </p>
    </main>
  );
}
