const STEPS: Record<string, number> = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };

/** `/` goes to the search box, and `j`, `k` and the arrows move between rows. */
export function listenToKeys(search: HTMLInputElement): void {
  document.addEventListener('keydown', (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target instanceof HTMLSelectElement) return;
    const step = STEPS[key];
    if (target === search && key !== 'ArrowDown' && key !== 'Enter') return;
    if (target === search) moveFocus(1);
    else if (key === '/') search.focus();
    else if (step) moveFocus(step);
    else return;
    event.preventDefault();
  });
}

function moveFocus(step: number): void {
  const summaries = [...document.querySelectorAll('summary')].filter((summary) => summary.checkVisibility());
  const current = summaries.findIndex((summary) => summary === document.activeElement);
  const top = document.querySelector('header')?.getBoundingClientRect().bottom ?? 0;
  const next =
    current === -1
      ? summaries.find((summary) => summary.getBoundingClientRect().top >= top)
      : summaries[current + step];
  next?.focus();
}
