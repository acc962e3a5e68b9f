import { cleanUpAfterOwner } from '../harness/codex/clean-up.ts';

process.stdin.once('close', () => cleanUpAfterOwner(process.argv[2]!)).resume();
