// Writes the declarations that the public API reaches, and no others, into dist/types.
// An argument names a folder to use in place of dist.
import { rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import ts from 'typescript';

const [dist = 'dist'] = process.argv.slice(2);
const { config } = ts.readConfigFile('tsconfig.json', (path) => ts.sys.readFile(path));
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
const entry = resolve('harness/index.ts');
const program = ts.createProgram([entry], {
  ...options,
  noEmit: false,
  emitDeclarationOnly: true,
  outDir: `${dist}/types`,
});

rmSync(`${dist}/types`, { recursive: true, force: true });
const reached = new Set([entry]);
for (const source of reached) {
  const file = program.getSourceFile(source);
  // Given no file, TypeScript would emit the whole program.
  if (!file) throw new Error(`The declarations import ${source}, which does not exist`);
  const { emitSkipped } = program.emit(file, (path, text) => {
    ts.sys.writeFile(path, text);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (fileName.startsWith('.')) reached.add(resolve(dirname(source), fileName.replace(/\.js$/, '.ts')));
    }
  });
  if (emitSkipped) throw new Error(`No declarations for ${source}: run npm run typecheck`);
}

// The same API for dist/index.cjs. A CommonJS declaration may take only types from an ES module.
const from = "from './types/harness/index.js' with { 'resolution-mode': 'import' };";
const values = Object.keys(await import('../dist/index.js'));
const lines = [
  `import type * as api ${from}`,
  `export type * ${from}`,
  'export type TapeError = api.TapeError;',
  ...values.map((name) => `export declare const ${name}: typeof api.${name};`),
];
ts.sys.writeFile(`${dist}/index.d.cts`, `${lines.join('\n')}\n`);
