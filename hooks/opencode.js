// Written by `akw install`, which replaces it. `akw uninstall` removes it.
// It hands OpenCode's events to `akw hook opencode`, and what that answers to the model.
import { spawnSync } from "node:child_process"

const COMMAND = AKW_HOOK_COMMAND
const IS_RUN = process.argv.includes("run")
const RULED_TOOLS = /^(bash|write|edit|multiedit|patch|apply_patch)$/
const KEPT_TOOLS = /^(bash|write|edit|multiedit|patch|apply_patch|question)$/

export const Akw = async ({ directory }) => {
  const sessions = new Map()
  const parents = new Map()
  const infos = new Map()
  const summaries = new Set()
  const sentCalls = new Set()

  // Synchronous, because `opencode run` exits without waiting for a plugin. It never throws.
  const ask = (sessionID, event, fields = {}) => {
    try {
      const turn_id = sessions.get(sessionID)?.turns.at(-1)
      const title = infos.get(sessionID)?.title
      const about = { session_id: sessionID, cwd: directory, turn_id, title, is_run: IS_RUN }
      const input = JSON.stringify({ hook_event_name: event, ...about, ...fields })
      const { stdout } = spawnSync(COMMAND[0], COMMAND.slice(1), { input, encoding: "utf8", timeout: 10000 })
      return JSON.parse(stdout).hookSpecificOutput ?? {}
    } catch {
      return {}
    }
  }
  const send = (sessionID, event, fields) => ask(sessionID, event, fields).additionalContext ?? ""
  // A subagent's call belongs to the current turn of the session that started it.
  const rootOf = (sessionID) => (parents.has(sessionID) ? rootOf(parents.get(sessionID)) : sessionID)
  const aboutCall = (sessionID, tool, callID) => {
    return { tool_name: tool, tool_use_id: callID, agent_id: parents.has(sessionID) ? sessionID : undefined }
  }
  // The answer is what the model should read beside the call's result.
  const sendCall = (sessionID, tool, callID, state) => {
    const key = `${sessionID} ${callID}`
    if (!sessions.has(rootOf(sessionID)) || (callID && sentCalls.has(key))) return ""
    sentCalls.add(key)
    return send(rootOf(sessionID), "PostToolUse", { ...aboutCall(sessionID, tool, callID), state })
  }
  // A revert can be taken back until its messages are deleted or the session ends. Message ids ascend.
  const sendRevert = (sessionID) => {
    const first = infos.get(sessionID)?.revert?.messageID
    if (!first) return
    const later = sessions.get(sessionID)?.turns.filter((turn) => turn > first) ?? []
    for (const turn_id of [first, ...later]) send(sessionID, "Undo", { turn_id })
    infos.set(sessionID, { ...infos.get(sessionID), revert: undefined })
  }
  const endAll = () => {
    for (const sessionID of infos.keys()) sendRevert(sessionID)
    for (const sessionID of sessions.keys()) send(sessionID, "SessionEnd")
    sessions.clear()
  }
  process.once("exit", endAll)

  return {
    dispose: async () => endAll(),

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" || type === "session.updated") {
        const { id, parentID, title, revert } = properties.info
        if (parentID) parents.set(id, parentID)
        else infos.set(id, { title, revert })
      }
      if (type === "message.removed") sendRevert(properties.sessionID)
      // A tool that throws, or is refused, gives no `tool.execute.after`.
      if (type === "message.part.updated" && properties.part.state?.status === "error") {
        const { sessionID, tool, callID, state } = properties.part
        if (KEPT_TOOLS.test(tool) || state.error?.includes("feedback")) {
          const note = sendCall(sessionID, tool, callID, state)
          sessions.get(sessionID)?.context.push(note) // There is no result to add it to.
        }
      }
      if (type === "message.updated" && properties.info.summary === true) summaries.add(properties.info.id)
      if (type === "server.instance.disposed") endAll()
      if (type === "session.error" && properties.error?.name === "MessageAbortedError") {
        if (sessions.has(properties.sessionID)) send(properties.sessionID, "Interrupt")
      }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parents.has(sessionID)) return
      if (!sessions.has(sessionID)) {
        sessions.set(sessionID, { turns: [], context: [send(sessionID, "SessionStart", { source: "startup" })] })
      }
      const session = sessions.get(sessionID)
      session.turns.push(message.id)
      session.context.push(send(sessionID, "UserPromptSubmit", { parts: parts.filter((part) => part.type === "text") }))
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      system.push(...(sessions.get(sessionID)?.context.filter(Boolean) ?? []))
    },

    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      if (!sessions.has(sessionID)) return
      if (!summaries.has(messageID)) {
        send(sessionID, "Stop", { last_assistant_message: text })
        return
      }
      send(sessionID, "PostCompact", { compact_summary: text })
      const briefing = send(sessionID, "SessionStart", { source: "compact" })
      if (briefing) sessions.get(sessionID).context = [briefing]
    },

    // Throwing stops the call, and the model reads the message. Only a rule's refusal does so.
    "tool.execute.before": async ({ sessionID, tool, callID }, output) => {
      if (!RULED_TOOLS.test(tool)) return
      const call = { ...aboutCall(sessionID, tool, callID), tool_input: output?.args }
      const answer = ask(rootOf(sessionID), "PreToolUse", call)
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
    },

    "tool.execute.after": async ({ sessionID, tool, callID, args }, output) => {
      if (!KEPT_TOOLS.test(tool) && tool !== "read") return
      const { exit, answers } = output?.metadata ?? {}
      const printed = tool === "read" ? undefined : output?.output
      const state = { status: "completed", input: args, output: printed, metadata: { exit, answers } }
      const note = sendCall(sessionID, tool, callID, state)
      if (note && typeof output?.output === "string") output.output += `\n\n${note}`
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = sessionID
    },
  }
}
