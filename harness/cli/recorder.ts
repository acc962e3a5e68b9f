import { messageOf, TapeError } from '../errors.ts';
import type { Answer, Order } from '../tapes/recorder-process.ts';
import { openRecorder, type Recorder } from '../tapes/recorder.ts';

/** The program behind `forkRecorder`. */
export function main(): void {
  const tell = (answer: Answer) => void process.send?.(answer, () => {});
  let recorder: Recorder | undefined;

  async function obey(order: Order): Promise<void> {
    try {
      if ('open' in order) recorder = await openRecorder(order.open, (remark) => tell({ remark }));
      tell({ done: 'save' in order ? await recorder!.save() : null });
    } catch (error) {
      const { code, hint } = error instanceof TapeError ? error : ({ code: 'io', hint: undefined } as const);
      tell({ error: { code, message: messageOf(error), hint } });
    }
  }

  async function leave(): Promise<void> {
    await recorder?.close();
    process.exit();
  }

  process.on('message', (order: Order) => void obey(order));
  process.on('disconnect', () => void leave());
}
