name: codex-tape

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
          npm ci
      - name: Allow the user namespaces that Codex's sandbox needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      # Pull requests: the tests replay their recordings, with no Codex and no login.
      - name: Look for leaks in the recordings
        if: github.event_name == 'pull_request'
        run: |
          npx --no-install codex-tape redact --check --format github recordings
      - name: Run the offline tests
        if: github.event_name == 'pull_request'
        run: |
          npm test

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
          key: codex-tape-${{ runner.os }}-${{ steps.latest.outputs.version }}-${{ hashFiles('codex-tape.toml') }}
      - name: Check the latest release
        if: github.event_name != 'pull_request'
        run: |
          npx --no-install codex-tape check --codex latest --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Cache the releases, also after a failed check
        if: always() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/codex-tape
          key: ${{ steps.cache.outputs.cache-primary-key }}
