// @ts-check
// Written by `guard init opencode`, and removed by `guard init opencode --undo`.
import { spawnSync } from "node:child_process";

const HOOK_LINE = "guard hook opencode";
const TIMEOUT_MILLISECONDS = 30000;

/** @typedef {{ tool: string, sessionID: string, callID: string }} Call */

/** @param {{ directory: string }} context */
export const Guard = async ({ directory }) => {
  /** @type {Map<string, string>} */
  const warnings = new Map();
  return {
    /** @type {(input: Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": async (input, output) => {
      const hook = spawnSync("/bin/sh", ["-c", HOOK_LINE], {
        input: JSON.stringify({ input, output, directory }),
        encoding: "utf8",
        timeout: TIMEOUT_MILLISECONDS,
      });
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
    },
  };
};
