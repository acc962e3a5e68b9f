import { fragmentOf, viewOf, type View } from './address.ts';
import { byId } from './element.ts';
import { listenToKeys } from './keys.ts';
import { patternOf } from './search.ts';

/** What the reader has asked to see. */
export interface Query {
  pattern: RegExp | undefined;
  /** Whether the filter of this name lets one of these values through. */
  allows(filter: string, ...values: (string | undefined)[]): boolean;
}

export interface Listing {
  /** Shows what fits, and says how much that is. */
  filter(query: Query): { amount: string; isEmpty: boolean };
  /** Whether the filters let through the item that a link names. */
  has(id: string): boolean;
  /** Draws and opens that item. */
  open(id: string): HTMLDetailsElement;
}

const search = byId('search', HTMLInputElement);
const controls = [search, ...document.querySelectorAll('select')];
const header = document.querySelector('header')!;

/** Ties a listing to the search box, the filters and the keyboard. The address holds the state of them all. */
export function connect(listing: Listing): void {
  let applied: string | undefined;
  let isTyping = false;

  function apply(choices: View['choices']): void {
    const fragment = fragmentOf({ target: '', choices });
    if (fragment === applied) return;
    applied = fragment;
    const { amount, isEmpty } = listing.filter({
      pattern: patternOf(choices.get(search.id) ?? ''),
      allows: (filter, ...values) => !choices.has(filter) || values.includes(choices.get(filter)),
    });
    byId('shown', HTMLOutputElement).value = amount;
    byId('nothing', HTMLElement).hidden = !isEmpty || choices.size === 0;
  }

  function showAddress(): void {
    const { target, choices } = viewOf(location.hash);
    isTyping = false;
    for (const control of controls) control.value = choices.get(control.id) ?? '';
    apply(readChoices());
    // The browser would put back a scroll position that it measured with other rows drawn.
    history.scrollRestoration = target ? 'manual' : 'auto';
    if (!target) return;
    if (listing.has(target)) return reveal(listing.open(target));
    if (choices.size === 0) return;
    history.replaceState(null, '', fragmentOf({ target, choices: new Map() }));
    showAddress();
  }

  function onInput({ target: control }: Event): void {
    const view = { target: viewOf(location.hash).target, choices: readChoices() };
    // Back undoes a whole search, and not one letter of it.
    history[isTyping && control === search ? 'replaceState' : 'pushState'](null, '', fragmentOf(view));
    isTyping = control === search;
    apply(view.choices);
    if (view.target && !listing.has(view.target))
      history.replaceState(null, '', fragmentOf({ ...view, target: '' }));
    scrollTo(0, 0);
  }

  document.addEventListener('input', onInput);
  addEventListener('popstate', showAddress);
  listenToKeys(search);
  new ResizeObserver(keepClearOfHeader).observe(header);
  showAddress();
}

function readChoices(): View['choices'] {
  return new Map(controls.filter(({ value }) => value !== '').map(({ id, value }) => [id, value]));
}

function reveal(target: HTMLDetailsElement): void {
  document.querySelector('.linked')?.classList.remove('linked');
  target.classList.add('linked');
  target.open = true;
  keepClearOfHeader();
  // A line's row stays in sight if it is near. As a margin, this also holds when the browser scrolls by itself.
  const topOf = (element: Element) => element.getBoundingClientRect().top;
  const distance = topOf(target) - topOf(target.closest('.row') ?? target);
  target.style.scrollMarginTop = `${distance < (innerHeight - header.offsetHeight) * 0.8 ? distance : 0}px`;
  target.scrollIntoView();
  target.querySelector('summary')?.focus();
}

/** The header stays in sight, and its height depends on the width of the screen. */
function keepClearOfHeader(): void {
  document.documentElement.style.scrollPaddingTop = `${header.offsetHeight + 8}px`;
}
