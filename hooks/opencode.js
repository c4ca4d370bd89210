// Written by `akw install`, which replaces it. `akw uninstall` removes it.
// It hands OpenCode's events to `akw hook opencode`, and what that answers to the model.
import { spawnSync } from "node:child_process"

const COMMAND = AKW_HOOK_COMMAND

export const Akw = async ({ directory }) => {
  const sessions = new Map()
  const subagents = new Set()
  const summaries = new Set()

  // Synchronous, because `opencode run` exits without waiting for a plugin. It never throws.
  const send = (sessionID, event, fields = {}) => {
    try {
      const turn_id = sessions.get(sessionID)?.turn
      const input = JSON.stringify({ hook_event_name: event, session_id: sessionID, cwd: directory, turn_id, ...fields })
      const { stdout } = spawnSync(COMMAND[0], COMMAND.slice(1), { input, encoding: "utf8", timeout: 10000 })
      return stdout ? JSON.parse(stdout).hookSpecificOutput.additionalContext : ""
    } catch {
      return ""
    }
  }
  const endAll = () => {
    for (const sessionID of sessions.keys()) send(sessionID, "SessionEnd")
    sessions.clear()
  }
  process.once("exit", endAll)

  return {
    dispose: async () => endAll(),

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id)
      if (type === "message.updated" && properties.info.summary === true) summaries.add(properties.info.id)
      if (type === "server.instance.disposed") endAll()
      if (type === "session.error" && properties.error?.name === "MessageAbortedError") {
        if (sessions.has(properties.sessionID)) send(properties.sessionID, "Interrupt")
      }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (subagents.has(sessionID)) return
      if (!sessions.has(sessionID)) {
        sessions.set(sessionID, { context: [send(sessionID, "SessionStart", { source: "startup" })] })
      }
      const session = sessions.get(sessionID)
      session.turn = message.id
      session.context.push(send(sessionID, "UserPromptSubmit", { parts: parts.filter((part) => part.type === "text") }))
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      system.push(...(sessions.get(sessionID)?.context.filter(Boolean) ?? []))
    },

    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      if (!sessions.has(sessionID)) return
      if (summaries.has(messageID)) send(sessionID, "PostCompact", { compact_summary: text })
      else send(sessionID, "Stop", { last_assistant_message: text })
    },

    "tool.execute.after": async ({ sessionID, tool, callID, args }, output) => {
      if (!sessions.has(sessionID) || !/^(bash|write|edit|multiedit|patch|apply_patch)$/.test(tool)) return
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args, exit_code: output?.metadata?.exit }
      send(sessionID, "PostToolUse", call)
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = sessionID
    },
  }
}
