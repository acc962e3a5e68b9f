import { loadBundle } from '../harness/cli/bundle.ts';
import type * as standIn from '../harness/cli/stand-in.ts';
import type { StandInSettings } from '../harness/tapes/install.ts';

export function main(settings: StandInSettings): Promise<never> {
  const job = process.argv.includes('app-server') ? settings.kind : 'probe';
  return loadBundle<typeof standIn>('stand-in', job, settings.cache).main(settings);
}
