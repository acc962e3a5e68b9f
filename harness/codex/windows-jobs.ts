import { messageOf, TapeError } from '../errors.ts';
import { requireFromPackage } from '../files.ts';

// Windows does not show a process's variables or folder to others. But a process in a job passes that job on to
// all that it starts, and a job can be ended as a whole. Node has no call for this, so Koffi makes the calls.

type Call = (...args: unknown[]) => unknown;
type Koffi = { load(library: string): { func(prototype: string): Call } };

const SET_QUOTA_AND_TERMINATE = 0x101;
const [BREAKAWAY_OK, KILL_ON_JOB_CLOSE] = [0x800, 0x2000];
/** Two of the system's structures: the number that asks for each, its size, and where the field we use is. */
const LIMITS = { kind: 9, bytes: 144, flagsAt: 16 };
const ACCOUNTING = { kind: 1, bytes: 48, activeProcessesAt: 40 };
const LONGEST_WAIT_MS = 5000;

const jobs = new Map<string, unknown>();
let kernel: ReturnType<typeof loadKernel> | undefined;

/**
 * Makes the job that has this name, unless it exists, and gives the function that puts a new process in it.
 * With `endsWithUs`, the system ends the job when this process ends, however that happens.
 */
export function openJob(
  name: string,
  { endsWithUs }: { endsWithUs: boolean },
): (pid: number | undefined) => void {
  const { create, setLimits, open, assign, close } = (kernel ??= loadKernel());
  if (!jobs.has(name)) {
    const limits = Buffer.alloc(LIMITS.bytes);
    limits.writeUInt32LE(BREAKAWAY_OK | (endsWithUs ? KILL_ON_JOB_CLOSE : 0), LIMITS.flagsAt);
    jobs.set(name, create(null, null));
    setLimits(jobs.get(name), LIMITS.kind, limits, limits.length);
  }
  return (pid) => {
    const handle = pid && open(SET_QUOTA_AND_TERMINATE, 0, pid);
    if (!handle) return;
    assign(jobs.get(name), handle);
    close(handle);
  };
}

/** Ends every process of the job and waits for that, since Windows cannot remove a folder that one is using. */
export function endJob(name: string): void {
  const job = jobs.get(name);
  if (!kernel || !job) return;
  jobs.delete(name);
  kernel.terminate(job, 1);
  const counts = Buffer.alloc(ACCOUNTING.bytes);
  for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline; kernel.sleep(5)) {
    kernel.query(job, ACCOUNTING.kind, counts, counts.length, null);
    if (counts.readUInt32LE(ACCOUNTING.activeProcessesAt) === 0) break;
  }
  kernel.close(job);
}

function loadKernel() {
  const library = loadKoffi().load('kernel32.dll');
  return {
    create: library.func('void *CreateJobObjectW(void *, void *)'),
    setLimits: library.func('int SetInformationJobObject(void *, int, void *, uint32)'),
    query: library.func('int QueryInformationJobObject(void *, int, void *, uint32, void *)'),
    assign: library.func('int AssignProcessToJobObject(void *, void *)'),
    terminate: library.func('int TerminateJobObject(void *, uint32)'),
    open: library.func('void *OpenProcess(uint32, int, uint32)'),
    close: library.func('int CloseHandle(void *)'),
    sleep: library.func('void Sleep(uint32)'),
  };
}

/** The package `koffi` would be installed on every system. Its builds for Windows are installed only there. */
function loadKoffi(): Koffi {
  const name = `@koromix/koffi-win32-${process.arch}`;
  try {
    return requireFromPackage(name) as Koffi;
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new TapeError('isolation', `cannot keep track of the processes that Codex starts: ${cause}`, {
      hint: `Install again with optional dependencies, which bring ${name}.`,
      cause: error,
    });
  }
}
