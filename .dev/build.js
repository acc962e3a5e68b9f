// Builds dist/: the entries in bin/, the bundles that they load, the public API and the pages' scripts.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Inlined libraries share the bundle's bytecode cache, but every start has to read them. Those that only
// slow commands use stay outside. One that is only an ES module must be inlined: require() hides its default
// export, and cannot load it under Yarn's Plug'n'Play.
// A library in devDependencies is inlined wherever it is used, and users do not install it.
const FOR_REPLAY = ['fast-json-stable-stringify', 'split2'];
const FOR_CLI = ['fastest-levenshtein', 'smol-toml', 'zod'];

const shared = { bundle: true, platform: 'node', target: 'node20.19', outdir: 'dist', logLevel: 'warning' };

/** One CommonJS file starts as fast as bare Node; the same code as ES modules takes half as long again. */
const commonJs = (entryPoints, inlined) =>
  build({
    ...shared,
    entryPoints,
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    external: Object.keys(dependencies).filter((name) => !inlined.includes(name)),
    metafile: true,
    minifyWhitespace: true,
    lineLimit: 120,
    define: { 'import.meta.url': '__filename' },
    // Cached bytecode cannot call import().
    supported: { 'dynamic-import': false },
  });

const bundles = await Promise.all([
  commonJs({ 'bundles/all-commands': 'harness/cli/all-commands.ts' }, [...FOR_REPLAY, ...FOR_CLI]),
  commonJs({ 'bundles/serve-only': 'harness/cli/serve-only.ts' }, FOR_REPLAY),
  commonJs(
    readdirSync('bin').map((name) => `bin/${name}`),
    FOR_REPLAY,
  ),
  // The MCP SDK is no dependency, so the parts of it that fixtures use are inlined here.
  commonJs({ 'bundles/mcp-fixture': 'harness/scenario/mcp/serve.ts' }, []),
  commonJs({ 'bundles/single-executable': 'harness/tapes/launcher/windows/single-executable.ts' }, []),
  // Jest cannot require() an ES module.
  commonJs(['harness/index.ts'], FOR_REPLAY),
  build({
    ...shared,
    entryPoints: ['harness/index.ts'],
    format: 'esm',
    external: Object.keys(dependencies),
    metafile: true,
  }),
  build({
    ...shared,
    entryPoints: ['findings.ts', 'timeline.ts', 'style.css'].map((name) => `harness/report/browser/${name}`),
    platform: 'browser',
    target: 'es2023',
    outdir: 'dist/browser',
    minify: true,
  }),
]);

// The licences of the inlined libraries ask that their notices go wherever their code goes.
const folders = bundles
  .flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}))
  .map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
const notices = [...new Set(folders.filter(Boolean))].map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${basename(folder)}\n\n${readFileSync(join(folder, file), 'utf8')}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n'));
