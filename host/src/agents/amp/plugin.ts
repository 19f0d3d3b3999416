// Written by `guard init amp`, and removed by `guard init amp --undo`.
import { spawnSync } from "node:child_process";

const HOOK_LINE = "guard hook amp";
const TIMEOUT_MILLISECONDS = 30000;

type Call = { tool: string; input: Record<string, unknown>; thread?: { id: string } };
type Context = { ui: { notify(message: string): Promise<void> } };
type Decision = { action: "allow" } | { action: "reject-and-continue"; message: string };

/** The part of Amp's plugin API that is used here. */
interface Amp {
  system: { workspaceRoot: object | null };
  helpers: {
    filePathFromURI(uri: object): string;
    shellCommandFromToolCall(call: Call): { command: string; dir?: string } | null;
  };
  on(event: "tool.call", handler: (call: Call, context: Context) => Decision): unknown;
  on(event: "tool.result", handler: (call: Call, context: Context) => void): unknown;
}

export const description = "Has guard judge each tool call, and save what it could destroy";

export default function (amp: Amp): void {
  function send(event: string, call: Call) {
    const root = amp.system.workspaceRoot;
    const payload = {
      event,
      tool: call.tool,
      input: call.input,
      shell: amp.helpers.shellCommandFromToolCall(call),
      thread: call.thread?.id,
      directory: root ? amp.helpers.filePathFromURI(root) : process.cwd(),
    };
    return spawnSync("/bin/sh", ["-c", HOOK_LINE], {
      input: JSON.stringify(payload),
      encoding: "utf8",
      timeout: TIMEOUT_MILLISECONDS,
    });
  }

  amp.on("tool.call", (call, context) => {
    try {
      const hook = send("tool.call", call);
      if (hook.status !== 0) return reject(hook.stderr || noVerdict(hook.error ?? hook.signal ?? hook.status));
      show(hook.stdout, context);
      return { action: "allow" };
    } catch (error) {
      return reject(noVerdict(error));
    }
  });

  amp.on("tool.result", (call, context) => {
    try {
      show(send("tool.result", call).stdout, context);
    } catch {
      // The call has run, so a failure here must not hide its result.
    }
  });
}

function reject(message: string): Decision {
  return { action: "reject-and-continue", message };
}

function noVerdict(cause: unknown): string {
  return `guard gave no verdict (${cause}). Ask your user to run: guard doctor`;
}

/** Shows the person a warning or a notice, if guard's reply has one and Amp has a screen. */
function show(reply: string, context: Context): void {
  if (reply) context.ui.notify(JSON.parse(reply).message).catch(() => {});
}
