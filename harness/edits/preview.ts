import { isFrameEntry, type Recording } from '../recording/format.ts';
import type { Frame } from '../wire/frame.ts';
import { valueAt, type Json } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';
import { actionOf, merged, type Action } from './action.ts';
import type { Edit } from './edit.ts';
import { EditMatcher } from './matcher.ts';
import { contentKey, FrameTracker, type TrackedFrame } from './frame-tracker.ts';

/** A frame that an edit changes or adds. */
export interface EditedFrame extends Pick<TrackedFrame, 'frame' | 'kind' | 'method'> {
  edit: Edit;
  /** The frame before the `merge`. An added frame has none. */
  original?: Frame;
  /** The frame with the merges of all edits, since it may take several to make a valid one. */
  combined?: Frame;
  /** The frame is not a recorded one, and holds nothing but the edit's `where` and `merge`. */
  isPartial?: boolean;
  /** Whether the edit itself writes the value at this path. */
  writes(path: Path): boolean;
}

/** The frames that edits would make over these recordings, without a client. */
export function previewEdits(edits: Edit[], recordings: Recording[]): EditedFrame[] {
  const valid = edits.filter(({ invalid }) => !invalid);
  const previews: EditedFrame[] = [];
  for (const { processes } of recordings) {
    const matcher = new EditMatcher(valid);
    for (const { entries } of processes) {
      const tracker = new FrameTracker();
      for (const entry of entries.filter(isFrameEntry)) {
        const tracked = tracker.add(entry.kind, entry.frame);
        const actions = matcher.actionsFor(tracked);
        for (const action of actions) {
          previews.push(...changedBy(action, actions, tracked));
        }
      }
    }
  }
  return [...previews, ...valid.flatMap(previewAlone)];
}

function changedBy(own: Action & { edit: Edit }, actions: Action[], tracked: TrackedFrame): EditedFrame[] {
  if (!own.change) return [];
  const depth = contentKey(tracked) ? 1 : 0;
  return [
    {
      ...tracked,
      edit: own.edit,
      frame: own.change(tracked.frame),
      original: tracked.frame,
      combined: actions.reduce((frame, { change }) => change?.(frame) ?? frame, tracked.frame),
      writes: (path) => valueAt(own.edit.merge, ...path.slice(depth)) !== undefined,
    },
  ];
}

function addedBy(edit: Edit, { before = [], after = [] }: Action): EditedFrame[] {
  return [...before, ...after].flatMap((addition) =>
    'frame' in addition
      ? { ...new FrameTracker().add('server', addition.frame), edit, writes: () => true }
      : [],
  );
}

/** What can be said of an edit with no recording. */
function previewAlone(edit: Edit): EditedFrame[] {
  const params = { threadId: 'thread', turnId: 'turn', itemId: 'item' };
  const at = new FrameTracker().add(
    'server',
    edit.at.includes('.') ? { type: edit.at } : { method: edit.at, params },
  );
  const action = actionOf(edit, at);
  const added = addedBy(edit, action);
  if (!edit.merge) return added;
  // The content stands under both keys, since only a schema says whether the method is that of a response.
  const frameOf = (content: Json = {}) => ({ method: edit.at, params: content, result: content });
  const [original, frame] = [frameOf(edit.where), frameOf(merged(edit.where, edit.merge))];
  const writes = (path: Path) => valueAt(edit.merge, ...path.slice(1)) !== undefined;
  return [{ ...at, edit, frame, original, isPartial: true, writes }, ...added];
}
