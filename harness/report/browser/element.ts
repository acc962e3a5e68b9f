/** The element with an id, which the page's markup is known to have. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${type.name} #${id}`);
}

/** Strings become text nodes, so nothing that was recorded is ever parsed as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  children: (Node | string)[],
) {
  const created = document.createElement(tag);
  if (className) created.className = className;
  for (const child of children) created.append(child);
  return created;
}
