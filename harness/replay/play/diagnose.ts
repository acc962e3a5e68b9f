import type { Difference } from '../../wire/difference.ts';
import type { Frame } from '../../wire/frame.ts';
import type { Matcher } from '../match/matcher.ts';
import type { ClientNode } from '../plan/graph.ts';
import type { Mismatch } from './mismatch.ts';
import type { Progress } from './progress.ts';

export function differencesFrom({ message }: ClientNode, live: Frame, matcher: Matcher): Difference[] {
  return matcher.explain(message.method, message.entry.frame, live);
}

/** The mismatch for a frame that matches `early`, but has come before `awaited`. */
export function tooEarly(live: Frame, early: ClientNode, awaited: ClientNode, matcher: Matcher): Mismatch {
  const differences =
    awaited.message.method === early.message.method ? differencesFrom(awaited, live, matcher) : [];
  const shown = matcher.inRecordedTerms(live, differences);
  return { rule: 'too-early', recorded: early.message, awaited: awaited.message, live: shown, differences };
}

/** The mismatch with whichever of the nodes is nearest to a frame. One that may come now is preferred. */
export function differs(
  live: Frame,
  nodes: ClientNode[],
  progress: Progress,
  matcher: Matcher,
): Mismatch | undefined {
  const [nearest] = nodes
    .map((node) => ({
      node,
      isReady: progress.isReady(node),
      differences: differencesFrom(node, live, matcher),
    }))
    .sort((a, b) => Number(b.isReady) - Number(a.isReady) || a.differences.length - b.differences.length);
  if (!nearest) return undefined;
  const { node, differences } = nearest;
  return {
    rule: 'differs',
    recorded: node.message,
    live: matcher.inRecordedTerms(live, differences),
    differences,
  };
}
