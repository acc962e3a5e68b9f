// On Windows, Node loads this first. In `node PATH` it runs the launcher's script in place of the executable.
if (/\\codex-tape-\w+\\bin-\d+\\codex\.exe$/.test(process.argv[1] ?? '')) {
  require.extensions['.exe'] = (module, file) => void module.require(file.slice(0, -'.exe'.length));
}
