import type { VNode } from "preact";
import { Action, Modal } from "../parts/forms";

/** The answer to a repeated request holds no secret. */
export function shownOnce(secret: string): string {
  if (!secret) throw new Error("The first try made it, but its answer was lost and cannot be shown again. Revoke it, and make another");
  return secret;
}

/** Shows a new key, token or secret, which the server will never show again. */
export function Secret({ value, about, close }: { value: string; about?: string; close: () => void }): VNode | null {
  if (!value) return null;
  return (
    <Modal title="Copy it now" close={close}>
      <p>{about} It is shown only this once.</p>
      <pre>{value}</pre>
      <form method="dialog" class="row end">
        <Action run={() => navigator.clipboard.writeText(value)}>Copy</Action>
        <button class="primary">Done</button>
      </form>
    </Modal>
  );
}
