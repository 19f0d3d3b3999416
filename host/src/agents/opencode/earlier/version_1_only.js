// @ts-check
// Written by `guard init opencode`, and removed by `guard init opencode --undo`.
import { spawnSync } from "node:child_process";

const HOOK_LINE = "guard hook opencode";
const TIMEOUT_MILLISECONDS = 30000;

/** @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} Call */
/** @typedef {{ tui: { showToast: (toast: { body: object }) => Promise<unknown> } }} Client */

/** @param {object} payload */
const send = (payload) =>
  spawnSync("/bin/sh", ["-c", HOOK_LINE], {
    input: JSON.stringify(payload),
    encoding: "utf8",
    timeout: TIMEOUT_MILLISECONDS,
  });

/** @param {{ directory: string, client: Client }} context */
export const Guard = async ({ directory, client }) => {
  /** @type {Map<string, string>} */
  const warnings = new Map();
  return {
    /** @type {(input: Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": async (input, output) => {
      const hook = send({ input, output, directory });
      if (hook.status !== 0) {
        const cause = hook.error ?? hook.signal ?? hook.status;
        throw new Error(hook.stderr || `guard gave no verdict (${cause}). Ask your user to run: guard doctor`);
      }
      if (hook.stdout) warnings.set(input.callID, JSON.parse(hook.stdout).warning);
    },
    /** @type {(input: Call, result: { output?: string }) => Promise<void>} */
    "tool.execute.after": async (input, result) => {
      const warning = warnings.get(input.callID);
      if (warnings.delete(input.callID)) result.output = `${result.output ?? ""}\n\n${warning}`;
      try {
        const { args, ...call } = input;
        const hook = send({ event: "tool.execute.after", input: call, output: { args }, directory });
        const notice = hook.stdout && JSON.parse(hook.stdout).notice;
        if (!notice) return;
        result.output = `${result.output ?? ""}\n\n${notice}`;
        client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {});
      } catch {
        // The call has run, so a failure here must not hide its result.
      }
    },
  };
};
