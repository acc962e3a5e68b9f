import type { Fault, FaultHooks, FaultSite } from './fault.ts';

/** The server does its work, and is then hard to get rid of. A client should end all the same. */
export const SHUTDOWN_FAULTS = {
  'ignores-eof': {
    cause: "The client closes the server's stdin and waits for its exit, with no time limit and no signal.",
    stdioOnly: true,
    isAdvisory: true,
    hooks: (site) => ({
      ignoresEnd: true,
      // The end of its input means nothing to `codex exec`, which gets no requests.
      actionFor({ sender }) {
        if (sender === 'client') site.strike();
        return undefined;
      },
    }),
  },
  'ignores-sigterm': {
    cause: 'The client sends SIGTERM and waits for the exit, and never goes on to SIGKILL.',
    stdioOnly: true,
    hooks: fromTheStart({ ignoredSignal: 'SIGTERM' }),
  },
  'stderr-kept-open': {
    cause:
      "The client waits for the end of the server's stderr, as Node's `close` event does, and not for its exit.",
    stdioOnly: true,
    hooks: fromTheStart({ changeExit: (exit) => ({ ...exit, keepsStderrOpen: true }) }),
  },
} satisfies Record<string, Fault>;

/** A client that ends the server in another way has coped with the fault, so the fault counts as struck at once. */
function fromTheStart(hooks: FaultHooks): Fault['hooks'] {
  return (site: FaultSite) => {
    site.strike();
    return hooks;
  };
}
