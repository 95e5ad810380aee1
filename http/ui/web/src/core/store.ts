import { useEffect, useState } from "preact/hooks";

/** A value outside the component tree, which components can follow. */
export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  /** A hook: the present value, and a new render whenever it changes. */
  use(): T {
    const [, render] = useState(this.value);
    useEffect(() => {
      this.listeners.add(render);
      render(this.value);
      return () => void this.listeners.delete(render);
    }, []);
    return this.value;
  }
}
