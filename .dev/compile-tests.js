import { readdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

/** Compiles the test files whose path holds one of the filters, or all of them, and gives the compiled files. */
export async function compileTests(filters, outdir) {
  const tests = readdirSync('test', { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => path.endsWith('.test.ts') && !path.includes('node_modules'))
    .filter((path) => filters.length === 0 || filters.some((filter) => `test/${path}`.includes(filter)));

  if (tests.length === 0) {
    console.error(`No test file matches ${filters.join(', ')}.`);
    process.exit(2);
  }

  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: tests.map((path) => `test/${path}`),
    outbase: 'test',
    outdir,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
  });
  return tests.map((path) => `${outdir}/${path.replace(/\.ts$/, '.js')}`);
}
