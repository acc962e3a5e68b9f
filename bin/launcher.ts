export { main } from '../harness/cli/launcher.ts';
