// Written by `akw install`, which replaces it. `akw uninstall` removes it.
// It hands pi's events to `akw hook pi`, and what that answers to the model.
import { execFile } from "node:child_process"

const COMMAND = AKW_HOOK_COMMAND
const RULED_TOOLS = /^(bash|powershell|write|edit)$/
const TIMEOUT = 10_000
const STEERING_MILLISECONDS = 60_000 // The reader of pi's history has this figure too.

// The hook's answer. It never throws.
const runHook = (payload) =>
  new Promise((resolve) => {
    const child = execFile(COMMAND[0], COMMAND.slice(1), { timeout: TIMEOUT }, (_, stdout) => resolve(stdout))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))

const textBlocks = ({ content }) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []).filter(({ type }) => type === "text")

// A message without its images and thinking.
const plain = (message) => {
  const { timestamp, stopReason, errorMessage, isError, details } = message
  const isAnswer = details?.question || details?.questions
  return { timestamp, stopReason, errorMessage, isError, content: textBlocks(message), details: isAnswer && details }
}

// Extensions run a subagent as another pi, with no screen and no session file. It inherits this variable.
const parentOf = (ctx) => {
  if (ctx.hasUI || ctx.sessionManager.getSessionFile()) return undefined
  const [pid, turn_id, ...id] = (process.env.AKW_PI_TURN ?? "").split(" ")
  if (!id.length || pid === String(process.pid)) return undefined
  return { session_id: id.join(" "), turn_id, agent_id: ctx.sessionManager.getSessionId() }
}

export default function (pi) {
  const loadedAt = Date.now()
  let session
  let queue = Promise.resolve()

  // Events reach akw one at a time, in order.
  const ask = (ctx, event, fields = {}) => {
    const { sessionManager, cwd, hasUI } = ctx
    const about = session.parent ?? {
      session_id: sessionManager.getSessionId(),
      turn_id: session.turn,
      title: sessionManager.getSessionName(),
      transcript_path: sessionManager.getSessionFile(),
    }
    const payload = { hook_event_name: event, cwd, has_ui: hasUI, ...about, ...fields }
    queue = queue.then(() => runHook(payload))
    return queue.then(({ hookSpecificOutput, systemMessage }) => {
      if (systemMessage && hasUI) ctx.ui.notify(systemMessage, "info")
      return hookSpecificOutput ?? {}
    })
  }
  const send = async (ctx, event, fields) => (await ask(ctx, event, fields)).additionalContext

  // A session starts for akw when something is said in it.
  const start = (ctx) => {
    session.briefing ??= send(ctx, session.parent ? "SubagentStart" : "SessionStart", { source: "startup" })
  }
  // A turn is known by its first message's time, as in an import.
  const openTurn = (ctx, { timestamp }) => {
    const count = (session.stamps.get(timestamp) ?? 0) + 1
    session.stamps.set(timestamp, count)
    session.turn = count === 1 ? `${timestamp}` : `${timestamp}-${count}`
    process.env.AKW_PI_TURN = `${process.pid} ${session.turn} ${ctx.sessionManager.getSessionId()}`
  }
  // No event tells how a `!` command ended, so they are taken from the session.
  const sendShellCommands = (ctx) => {
    const all = ctx.sessionManager.getEntries().flatMap((entry) => (entry.type === "message" ? [entry.message] : []))
    const run = all.slice(all.findLastIndex(({ role }) => role !== "bashExecution" && role !== "system") + 1)
    const commands = run.filter(({ role }) => role === "bashExecution")
    const messages = commands.filter(({ timestamp }) => timestamp >= loadedAt)
    if (!messages.length) return
    start(ctx)
    session.previous = messages.at(-1)
    send(ctx, "UserShell", { turn_id: `${commands[0].timestamp}`, messages })
  }
  // What the session file does not show of a prompt is noted there, so that an import agrees.
  const originOf = (message) => {
    const said = textBlocks(message)[0]?.text ?? ""
    const { inputs } = session
    let place = inputs.findIndex(({ text }) => text === said)
    if (place < 0) place = inputs.findLastIndex(({ text }) => text.startsWith("/"))
    const [input] = place < 0 ? [] : inputs.splice(place, 1)
    if (!input || (input.text === said && input.source !== "extension")) return undefined
    const origin = { timestamp: message.timestamp, source: input.source }
    if (input.text !== said) origin.typed = input.text
    pi.appendEntry("akw", origin)
    return origin
  }
  const sendPrompt = (ctx, message) => {
    sendShellCommands(ctx)
    start(ctx)
    if (session.parent) return
    const { role, timestamp } = session.previous ?? {}
    const isSteering = role === "toolResult" && message.timestamp - timestamp < STEERING_MILLISECONDS
    if (!isSteering) openTurn(ctx, message)
    const note = send(ctx, "UserPromptSubmit", { message: plain(message), origin: originOf(message) })
    session.notes.set(message.timestamp, note)
  }
  // The answer is what the model should read beside the call's result.
  const sendCall = (ctx, result, tool_input) => {
    const { toolName, toolCallId } = result
    const message = plain(result)
    session.calls.delete(toolCallId)
    if (toolName === "read") message.content = []
    else if (!RULED_TOOLS.test(toolName) && !message.details) return undefined
    return send(ctx, "PostToolUse", { tool_name: toolName, tool_use_id: toolCallId, tool_input, message })
  }
  // pi blocks a call whose handler throws, and akw must never be the cause of that.
  const on = (name, handle) =>
    pi.on(name, async (event, ctx) => {
      try {
        session ??= { parent: parentOf(ctx), inputs: [], stamps: new Map(), notes: new Map(), calls: new Map() }
        return await handle(event, ctx)
      } catch {
        return undefined
      }
    })

  on("input", ({ text, source }) => {
    session.inputs.push({ text, source })
  })

  on("message_end", async ({ message }, ctx) => {
    if (message.role === "user") {
      sendPrompt(ctx, message)
    } else if (message.role === "assistant") {
      start(ctx)
      const calls = message.content.filter(({ type }) => type === "toolCall")
      for (const call of calls) session.calls.set(call.id, call.arguments)
      const isOnlyCalls = message.stopReason === "toolUse" && !textBlocks(message).length
      if (!isOnlyCalls && !session.parent) send(ctx, "Stop", { message: plain(message) })
    } else if (message.role === "toolResult") {
      // A call that was blocked gives no `tool_result`.
      if (session.calls.has(message.toolCallId)) sendCall(ctx, message, session.calls.get(message.toolCallId))
    } else {
      return
    }
    session.previous = message
  })

  // The briefing and the pointers go to the model in the same places each time, and never into the session file.
  on("context", async ({ messages }) => {
    await new Promise(setImmediate) // Older versions tell of a prompt without waiting for the handler.
    const note = (content, timestamp) =>
      content ? [{ role: "custom", customType: "akw", content, display: false, timestamp }] : []
    const told = note(await session.briefing, messages[0]?.timestamp)
    for (const message of messages) {
      if (message.role === "user") told.push(...note(await session.notes.get(message.timestamp), message.timestamp))
      told.push(message)
    }
    return { messages: told }
  })

  on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!RULED_TOOLS.test(toolName)) return undefined
    const answer = await ask(ctx, "PreToolUse", { tool_name: toolName, tool_use_id: toolCallId, tool_input: input })
    return answer.permissionDecision === "deny" ? { block: true, reason: answer.permissionDecisionReason } : undefined
  })

  on("tool_result", async (result, ctx) => {
    const text = await sendCall(ctx, result, result.input)
    const { content, structuredContent } = result
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined
  })

  on("session_compact", ({ compactionEntry }, ctx) => {
    if (session.parent) return
    start(ctx)
    send(ctx, "PostCompact", { compact_summary: compactionEntry.summary })
    session.briefing = send(ctx, "SessionStart", { source: "compact" })
  })

  on("session_shutdown", async (_, ctx) => {
    sendShellCommands(ctx)
    if (session.briefing && !session.parent) send(ctx, "SessionEnd")
    session = undefined
    await queue
  })
}
