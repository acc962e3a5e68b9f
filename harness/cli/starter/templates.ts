export const SCENARIO = `import assert from 'node:assert/strict';
import { scenario } from 'codex-tape';

// Real Codex runs this against a scripted model. Make it send what your client sends.
export default scenario('A turn streams its answer and completes', async ({ codex, model }) => {
  const thread = await codex.startThread();
  model.reply({ say: ['Hello', ', world.'] });

  const turn = await thread.runTurn('Say hello');
  assert.equal(turn.status, 'completed');
});
`;

export const MODEL = `[{ "when": "Say hello", "steps": [{ "say": ["Hello", ", world."] }] }]
`;

export function configFor(version: string): string {
  return `# The release that your client supports. \`record\`, \`run\` and \`check\` use it unless --codex names another.
codex = "${version}"

# A finding that should not fail the check:
# [[accept]]
# rule = "the id in brackets after the finding"
# method = "thread/start"
# reason = "Why it does not affect this client."
`;
}

/** The shell commands that differ between projects. */
export interface WorkflowCommands {
  install: string[];
  /** How codex-tape is called once it is installed. */
  tape: string;
  test: string;
  /** The daily check, which prints Markdown. */
  check: string;
  /** The folder of recordings. */
  recordings: string;
}

export function workflowFor({ install, tape, test, check, recordings }: WorkflowCommands): string {
  return `name: codex-tape

on:
  pull_request:
  schedule:
    - cron: '17 5 * * *'
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # With pipefail, so that tee does not hide a failed check.

jobs:
  codex-tape:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install
        run: |
          ${install.join('\n          ')}
      - name: Allow the user namespaces that Codex's sandbox needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      # Pull requests: the tests replay their recordings, with no Codex and no login.
      - name: Look for leaks in the recordings
        if: github.event_name == 'pull_request'
        run: |
          ${tape} redact --check --format github ${recordings}
      - name: Run the offline tests
        if: github.event_name == 'pull_request'
        run: |
          ${test}

      # Every day: does the latest release break anything?
      - name: Find the latest Codex release
        if: github.event_name != 'pull_request'
        id: latest
        run: echo "version=$(npm view @openai/codex dist-tags.latest)" >> "$GITHUB_OUTPUT"
      - name: Restore the cached releases
        if: github.event_name != 'pull_request'
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/codex-tape
          key: codex-tape-\${{ runner.os }}-\${{ steps.latest.outputs.version }}-\${{ hashFiles('codex-tape.toml') }}
      - name: Check the latest release
        if: github.event_name != 'pull_request'
        run: |
          ${check} | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Cache the releases, also after a failed check
        if: always() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/codex-tape
          key: \${{ steps.cache.outputs.cache-primary-key }}
`;
}
