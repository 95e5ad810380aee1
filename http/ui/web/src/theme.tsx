import type { VNode } from "preact";
import { Store } from "./core/store";

const system = matchMedia("(prefers-color-scheme: dark)");

/** Light or dark: as chosen in this browser, or else as the system has it. */
export const theme = new Store("");

function apply(): void {
  theme.set(localStorage.getItem("theme") ?? (system.matches ? "dark" : "light"));
  document.documentElement.dataset.theme = theme.value;
}
apply();
system.addEventListener("change", apply);

export function ThemeSwitch(): VNode {
  const other = theme.use() === "dark" ? "light" : "dark";
  const choose = (): void => {
    localStorage.setItem("theme", other);
    apply();
  };
  return (
    <button class="quiet" onClick={choose}>
      {other === "dark" ? "Dark" : "Light"} theme
    </button>
  );
}
