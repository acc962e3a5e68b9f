const COALESCE_MS = 2;

/**
 * Codex writes each delta by itself, and a system call for each on every hop nearly doubles a long stream.
 * This passes a chunk on at once, and joins those that follow it closely into one write.
 */
export function coalesceWrites(write: (bytes: Buffer) => void): { add(bytes: Buffer): void; flush(): void } {
  const chunks: Buffer[] = [];
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (chunks.length === 0) return;
    write(Buffer.concat(chunks.splice(0)));
    timer = setTimeout(flush, COALESCE_MS).unref();
  }

  return {
    add(bytes) {
      chunks.push(bytes);
      if (!timer) flush();
    },
    flush,
  };
}
