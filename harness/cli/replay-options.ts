import { InvalidArgumentError, type Command } from 'commander';
import { COUNT, PACE, SECONDS, type ValueCheck } from '../tapes/options.ts';

/** Adds the flags of `ReplayOptions`. */
export function withReplayOptions(command: Command): Command {
  return command
    .option('--pace <pace>', '`instant` (default), `recorded`, or a factor for the recorded delays', (text) =>
      parseValue(text, PACE),
    )
    .option(
      '--stall-timeout <seconds>',
      'fail when the client is silent for this long (default: 10; 0 is no limit)',
      parseSeconds,
    )
    .option('--apply-files', "make the recorded file changes, inside the client's working directory");
}

export function withEditOptions(command: Command): Command {
  return command
    .option('--edits <file>', 'a JSON file that says how the server differs from the real one')
    .option(
      '--fault <name[@place]>',
      'lay a fault over the replay, such as crash (see `sweep --help`)',
      (fault: string, earlier?: string) => {
        if (earlier === undefined) return fault;
        throw new InvalidArgumentError('Give one fault at a time; `sweep` runs several.');
      },
    );
}

export const parseSeconds = (text: string) => parseValue(text, SECONDS) as number;
export const parseCount = (text: string) => parseValue(text, COUNT) as number;

function parseValue(text: string, [fits, expected]: ValueCheck): string | number {
  const value = /^\d*\.?\d+$/.test(text) ? Number(text) : text;
  if (fits(value)) return value;
  throw new InvalidArgumentError(`Give ${expected}.`);
}
