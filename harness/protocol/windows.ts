/** Asks for administrator rights, and then makes user accounts and firewall rules that the real Codex shares. */
export const SANDBOX_SETUP_METHOD = 'windowsSandbox/setupStart';

/** With this value Codex does the same by itself, before its first command in a new home. */
export const SANDBOX_SETTING = {
  key: /(^|\.)windows\.sandbox$/,
  machineWide: 'elevated',
  local: 'unelevated',
};

/** The folder of a home in which Codex looks for skills, whatever `CODEX_HOME` is, and the file of each. */
export const USER_SKILLS = { folder: '.agents/skills', file: 'SKILL.md', depth: 6 };
