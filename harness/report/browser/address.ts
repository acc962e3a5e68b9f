/** All that the reader has chosen. It lives in the link's fragment: `#L67&kind=error&search=denied`. */
export interface View {
  /** The id of the linked row or finding, or empty. */
  target: string;
  /** The value of each control that is set, by its id. */
  choices: Map<string, string>;
}

export function viewOf(fragment: string): View {
  const parts = [...new URLSearchParams(fragment.replace(/^#/, ''))];
  return {
    target: parts[0]?.[1] === '' ? parts[0][0] : '',
    choices: new Map(parts.filter(([, value]) => value !== '')),
  };
}

export function fragmentOf({ target, choices }: View): string {
  return `#${[target, new URLSearchParams([...choices]).toString()].filter(Boolean).join('&')}`;
}

/** A link to a row or finding that keeps the search and the filters. */
export function linkTo(target: string): string {
  return fragmentOf({ ...viewOf(location.hash), target });
}
