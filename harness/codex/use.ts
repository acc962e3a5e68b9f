/** Whether this process has looked for a real Codex, which a replay never does. */
export const realCodex = { isUsed: false };
