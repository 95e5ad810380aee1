import type { ComponentChildren, VNode } from "preact";
import { Link } from "../core/router";
import { Page } from "../parts/layout";

const sections = {
  Sources: "Where intelligence comes from, how each is doing, and what it is worth.",
  Retractions: "What was taken back, and why. Each can be undone.",
  Blocklists: "The live values, for a firewall, a resolver or a sensor to load.",
};

/** One of the area's three pages, under the links to all of them. */
export function Area(props: { section: keyof typeof sections; actions?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <Page title={props.section} about={sections[props.section]} actions={props.actions}>
      <nav class="tabs" aria-label="Sections">
        {Object.keys(sections).map((section) => (
          <Link key={section} to={`/${section.toLowerCase()}`} current={section === props.section}>
            {section}
          </Link>
        ))}
      </nav>
      {props.children}
    </Page>
  );
}
