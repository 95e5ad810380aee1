import type { ComponentChildren, VNode } from "preact";
import { holds } from "../core/api";
import { Link } from "../core/router";
import { Page } from "./layout";

/** A page of an area, at its name in lower case. It is offered only to those who hold the permission, if it has one. */
type Section = [about: string, permission?: string];

interface AreaProps<Name> {
  section: Name;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** Makes the frame of an area's pages, each under the links to all of them. */
export function areaOf<Name extends string>(sections: Record<Name, Section>): (props: AreaProps<Name>) => VNode {
  return ({ section, actions, children }) => (
    <Page title={section} about={sections[section][0]} actions={actions}>
      <nav class="tabs" aria-label="Sections">
        {Object.entries<Section>(sections).map(
          ([name, [, permission]]) =>
            (!permission || holds(permission)) && (
              <Link key={name} to={`/${name.toLowerCase()}`} current={name === section}>
                {name}
              </Link>
            ),
        )}
      </nav>
      {children}
    </Page>
  );
}
