const BLOCK_ITEMS = 100;
const ITEM_HEIGHT = 25;

export interface LazyList {
  element: HTMLElement;
  /** Draws the item at an index now, wherever the reader is. */
  draw(index: number): void;
}

/** A list that draws its items a block at a time, as they come near the screen. */
export function lazyList<T>(items: T[], render: (item: T, index: number) => Node): LazyList {
  const element = document.createElement('div');
  const undrawn = new Map<Element, number>();
  const observer = new IntersectionObserver(
    (entries) => entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => drawBlock(target)),
    { rootMargin: '1500px' },
  );

  function drawBlock(block: Element | undefined): void {
    const start = block && undrawn.get(block);
    if (!block || start === undefined) return;
    undrawn.delete(block);
    observer.unobserve(block);
    block.append(...items.slice(start, start + BLOCK_ITEMS).map((item, at) => render(item, start + at)));
    block.removeAttribute('style');
  }

  for (let start = 0; start < items.length; start += BLOCK_ITEMS) {
    const block = element.appendChild(document.createElement('div'));
    block.style.height = `${Math.min(BLOCK_ITEMS, items.length - start) * ITEM_HEIGHT}px`;
    undrawn.set(block, start);
    observer.observe(block);
  }
  function draw(index: number): void {
    const block = Math.floor(index / BLOCK_ITEMS);
    // The block above would move the item if it were drawn later, since its height is only a guess.
    for (const near of [block - 1, block]) drawBlock(element.children[near]);
  }
  draw(0);
  return { element, draw };
}
