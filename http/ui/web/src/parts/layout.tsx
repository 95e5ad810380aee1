import { Fragment, type ComponentChildren, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import { messageOf, type Reading } from "../core/api";
import { number, when, words } from "../core/format";
import { Link } from "../core/router";

interface Parent {
  children?: ComponentChildren;
}

export function Page(
  props: Parent & { title: string; up?: [to: string, label: string]; about?: ComponentChildren; actions?: ComponentChildren },
): VNode {
  useEffect(() => void (document.title = `${props.title} · Custody`), [props.title]);
  return (
    <>
      <header class="page-head">
        <div>
          {props.up && (
            <Link class="up" to={props.up[0]}>
              ‹ {props.up[1]}
            </Link>
          )}
          <h1>{props.title}</h1>
          {props.about && <div class="about">{props.about}</div>}
        </div>
        <div class="row">{props.actions}</div>
      </header>
      {props.children}
    </>
  );
}

export function Card(props: Parent & { title?: ComponentChildren; actions?: ComponentChildren; class?: string }): VNode {
  return (
    <section class={`card ${props.class ?? ""}`}>
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          <div class="row">{props.actions}</div>
        </header>
      )}
      {props.children}
    </section>
  );
}

/** Links to the parts of a page, and the part that the address names. The first is at the base itself. */
export function Tabs(props: { base: string; current: string | undefined; tabs: Record<string, () => ComponentChildren> }): VNode {
  const tabs = Object.entries(props.tabs).map(([label, render], i) => ({ label, render, slug: i ? label.toLowerCase() : undefined }));
  const shown = tabs.find(({ slug }) => slug === props.current);
  return (
    <>
      <nav class="tabs" aria-label="Sections">
        {tabs.map((tab) => (
          <Link key={tab.label} to={props.base + (tab.slug ? `/${tab.slug}` : "")} current={tab === shown}>
            {tab.label}
          </Link>
        ))}
      </nav>
      <Fragment key={shown?.label}>{shown ? shown.render() : <NoSuchPage />}</Fragment>
    </>
  );
}

export function Empty(props: Parent & { title: string }): VNode {
  return (
    <div class="empty">
      <strong>{props.title}</strong>
      <p>{props.children}</p>
    </div>
  );
}

export function NoSuchPage(): VNode {
  return (
    <Page title="There is no such page">
      <p>
        Check the address, or go to the <Link to="/investigations">investigations</Link>.
      </p>
    </Page>
  );
}

/** Shows what was read, or why it was not. */
export function Loaded<T>(props: { from: Reading<T>; children: (data: T, etag?: string) => ComponentChildren }): VNode {
  const { data, error, etag } = props.from;
  return (
    <>
      {error && (
        <p class="problem" role="alert">
          {messageOf(error)}. {error.passing && "Trying again…"}
        </p>
      )}
      {data !== undefined ? <>{props.children(data, etag)}</> : !error && <p class="loading">Loading…</p>}
    </>
  );
}

/** As Loaded, for useOnce, which does not try again. */
export function LoadedOnce<T>(props: { from: Reading<T>; worded?: (error: string) => string; children: (data: T) => ComponentChildren }): VNode {
  const { from, worded = String } = props;
  if (!from.error) return <Loaded from={from}>{props.children}</Loaded>;
  return (
    <p class="problem" role="alert">
      {worded(messageOf(from.error))}.
    </p>
  );
}

const tones: Record<string, string[]> = {
  good: [
    "completed",
    "confirmed",
    "active",
    "published",
    "supported",
    "done",
    "detected",
    "blocked",
    "closed gap",
    "green",
    "matched",
    "filed",
    "healthy",
    "delivered",
  ],
  bad: [
    "failed",
    "killed",
    "critical",
    "high",
    "refuted",
    "malicious",
    "undetected",
    "open gap",
    "regressed",
    "red",
    "rejected",
    "parked",
    "failing",
    "retracted",
  ],
  warn: ["suggested", "medium", "review", "quarantined", "partial", "error", "amber", "amber+strict", "suspicious", "prioritized", "gated", "incomplete"],
  info: ["new", "open", "in_progress", "running", "queued", "inferred", "near_duplicate", "changed", "applying", "undoing"],
};

export function toneOf(status: string): string {
  return Object.keys(tones).find((name) => tones[name]?.includes(status)) ?? "";
}

/** A status, in the colour that its word always has. */
export function Badge(props: { of: string; label?: string }): VNode {
  return <span class={`badge ${toneOf(props.of)}`}>{props.label ?? props.of.replaceAll("_", " ")}</span>;
}

export function Marking(props: { tlp: string | null }): VNode | null {
  return props.tlp ? <Badge of={props.tlp} label={`TLP:${props.tlp.toUpperCase()}`} /> : null;
}

export function Tags(props: { of: string[] }): VNode {
  return (
    <span class="tags">
      {props.of.map((tag) => (
        <code key={tag}>{tag}</code>
      ))}
    </span>
  );
}

export function Time(props: { at: string | null }): VNode {
  return (
    <time dateTime={props.at ?? undefined} title="UTC">
      {when(props.at)}
    </time>
  );
}

/** Named values. Those that are empty are left out. */
export function Facts(props: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(props.of).map(
        ([name, value]) =>
          (value || value === 0) && (
            <Fragment key={name}>
              <dt>{words(name)}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

/** The few numbers that a page leads with. */
export function Figures(props: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="figures">
      {Object.entries(props.of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === "number" ? number(value) : value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Json(props: { of: unknown; label: string }): VNode {
  return (
    <details>
      <summary>{props.label}</summary>
      <pre tabIndex={0}>{JSON.stringify(props.of, null, 2)}</pre>
    </details>
  );
}
