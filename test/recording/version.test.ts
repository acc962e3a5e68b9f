import t from 'tap';
import { versionOf } from '../../harness/recording/version.ts';

const server = (frame) => ({ kind: 'server', frame, line: 0 });

t.test('the version comes from _meta or else from the user agent', async (t) => {
  const entries = [
    server({ id: 1, result: { userAgent: 'my/app/0.148.0-alpha.2 (OS; cpu) iTerm.app/3.5.1 (a; 1)' } }),
  ];
  t.equal(versionOf({ processes: [{ meta: { codex: '0.147.0' }, entries }] }), '0.147.0');
  t.equal(versionOf({ processes: [{ meta: {}, entries }] }), '0.148.0-alpha.2');
  t.equal(versionOf({ processes: [{ meta: {}, entries: [] }] }), undefined);
});
