// @ts-check
// Written by `guard init opencode`, and removed by `guard init opencode --undo`.
import { spawnSync } from "node:child_process";

const HOOK_LINE = "guard hook opencode";
const TIMEOUT_MILLISECONDS = 30000;

/** @typedef {{ tool: string, sessionID: string, callID: string }} Call */

/** @param {object} payload */
const send = (payload) =>
  spawnSync("/bin/sh", ["-c", HOOK_LINE], {
    input: JSON.stringify(payload),
    encoding: "utf8",
    timeout: TIMEOUT_MILLISECONDS,
  });

/** @param {{ directory: string, version: number }} sender */
const guardFor = (sender) => {
  /** What the model has yet to be told, by call. @type {Map<string, string[]>} */
  const remarks = new Map();
  /** @type {(call: Call, remark: string) => void} */
  const remember = ({ callID }, remark) => {
    remarks.set(callID, [...(remarks.get(callID) ?? []), remark]);
  };
  return {
    /** Throws unless the call may run. @type {(call: Call, args: unknown) => void} */
    before(call, args) {
      const hook = send({ input: call, output: { args }, ...sender });
      if (hook.status !== 0) {
        const cause = hook.error ?? hook.signal ?? hook.status;
        throw new Error(hook.stderr || `guard gave no verdict (${cause}). Ask your user to run: guard doctor`);
      }
      if (hook.stdout) remember(call, JSON.parse(hook.stdout).warning);
    },
    /** Gives the notice of lost work, if any. @type {(call: Call, args: unknown) => string | undefined} */
    after(call, args) {
      try {
        const hook = send({ event: "tool.execute.after", input: call, output: { args }, ...sender });
        const notice = hook.stdout && JSON.parse(hook.stdout).notice;
        if (notice) remember(call, notice);
        return notice;
      } catch {
        // The call has run, so a failure here must not hide its result.
        return undefined;
      }
    },
    /** @type {(call: Call) => string} */
    takeRemarks({ callID }) {
      const text = remarks.get(callID)?.join("\n\n") ?? "";
      remarks.delete(callID);
      return text;
    },
  };
};

/** @typedef {{ tui: { showToast: (toast: { body: object }) => Promise<unknown> } }} Client */

/** For opencode 1. @param {{ directory: string, client: Client }} context */
const server = async ({ directory, client }) => {
  const guard = guardFor({ directory, version: 1 });
  return {
    /** @type {(call: Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => guard.before(call, args),
    /** @type {(input: Call & { args?: unknown }, result: { output?: string }) => Promise<void>} */
    "tool.execute.after": async ({ args, ...call }, result) => {
      const notice = guard.after(call, args);
      const remarks = guard.takeRemarks(call);
      if (remarks) result.output = `${result.output ?? ""}\n\n${remarks}`;
      if (notice) client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {});
    },
  };
};

/** @typedef {{ type: string, text?: string }} Part */
/** @typedef {{ result?: { content?: string | Part[] }, error?: { message: string } }} Outcome */
/** @typedef {{ tool: string, sessionID: string, id: string, input: unknown } & Outcome} ToolEvent */
/** @typedef {{ hook: (name: string, handler: (event: ToolEvent) => void) => Promise<unknown> }} Tools */

/** @type {(event: ToolEvent) => Call} */
const callOf = ({ tool, sessionID, id }) => ({ tool, sessionID, callID: id });

/** @type {(outcome: Outcome, text: string) => void} */
const append = (outcome, text) => {
  if (outcome.result) {
    const { content = [] } = outcome.result;
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    outcome.result = { ...outcome.result, content: [...parts, { type: "text", text }] };
  } else if (outcome.error) {
    outcome.error.message += `\n\n${text}`;
  }
};

/** For opencode 2. @param {{ location: { directory: string }, tool?: Tools }} context */
const setup = async ({ location, tool }) => {
  // opencode 1 calls this too, but offers no tool hooks here.
  if (!tool) return;
  const guard = guardFor({ directory: location.directory, version: 2 });
  // The calls that an `execute` script makes share its id, and the model sees only the script's result.
  /** @type {Set<string>} */
  const runningScripts = new Set();
  await tool.hook("execute.before", (event) => {
    guard.before(callOf(event), event.input);
    if (event.tool === "execute") runningScripts.add(event.id);
  });
  await tool.hook("execute.after", (event) => {
    guard.after(callOf(event), event.input);
    if (event.tool === "execute") runningScripts.delete(event.id);
    if (runningScripts.has(event.id)) return;
    const remarks = guard.takeRemarks(callOf(event));
    if (remarks) append(event, remarks);
  });
};

export default { id: "guard", server, setup };
