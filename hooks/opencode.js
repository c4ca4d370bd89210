// Written by `akw install`, which replaces it. `akw uninstall` removes it.
// It hands OpenCode's events to `akw hook opencode`, and what that answers to the model.
// OpenCode 1 calls `server` in the default export, and OpenCode 2 calls `setup`.
import { execFile, spawnSync } from "node:child_process"

const COMMAND = AKW_HOOK_COMMAND
const TIMEOUT = 10_000
const RULED_TOOLS = /^(bash|shell|write|edit|multiedit|patch|apply_patch)$/
const KEPT_TOOLS = /^(bash|shell|write|edit|multiedit|patch|apply_patch|question)$/

const answerIn = (stdout) => JSON.parse(stdout).hookSpecificOutput ?? {}

// OpenCode 1 runs in the person's own process.

const IS_RUN = process.argv.includes("run")

export const Akw = async ({ directory }) => {
  const sessions = new Map()
  const parents = new Map()
  const guidance = new Map()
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
      const { stdout } = spawnSync(COMMAND[0], COMMAND.slice(1), { input, encoding: "utf8", timeout: TIMEOUT })
      return answerIn(stdout)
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
      if (parents.has(sessionID)) {
        const subagent = { agent_id: sessionID, agent_type: message.agent }
        guidance.set(sessionID, send(rootOf(sessionID), "SubagentStart", subagent))
        return
      }
      if (!sessions.has(sessionID)) {
        sessions.set(sessionID, { turns: [], context: [send(sessionID, "SessionStart", { source: "startup" })] })
      }
      const session = sessions.get(sessionID)
      session.turns.push(message.id)
      session.context.push(send(sessionID, "UserPromptSubmit", { parts: parts.filter((part) => part.type === "text") }))
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const context = sessions.get(sessionID)?.context ?? [guidance.get(sessionID)]
      system.push(...context.filter(Boolean))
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
      if (sessions.has(rootOf(sessionID))) env.OPENCODE_SESSION_ID = rootOf(sessionID)
    },
  }
}

// OpenCode 2 runs in a server that outlives its clients. It sets the plugin up once for each folder. Hooks are called
// for that folder's sessions alone, but every folder's events arrive.

const IDLE_TIME = 30 * 60_000
const RUN_PROMPT = /^".* .*"$/s // The quotes that it adds are the only trace of `opencode run`.

// One call of akw, which leaves the server free for other sessions. It never rejects.
const callAkw = async (payload) => {
  const env = { ...process.env, AKW_OPENCODE_VERSION: "2" }
  // The shared server has the variables of the shell that started it, which may be another project's.
  if (process.argv.includes("--service")) delete env.AKW_PROJECT
  try {
    const stdout = await new Promise((resolve) => {
      const child = execFile(COMMAND[0], COMMAND.slice(1), { env, timeout: TIMEOUT }, (_, printed) => resolve(printed))
      child.stdin.on("error", () => resolve(""))
      child.stdin.end(JSON.stringify(payload))
    })
    return answerIn(stdout)
  } catch {
    return {}
  }
}

class Session {
  turns = []
  context = [] // Promises of the texts that the model reads with every request.
  waiting = new Map() // Prompts that were typed while the agent worked, by id.
  calls = new Map() // Tool calls under way, by id.
  sent = Promise.resolve({})

  constructor(info, directory, parent) {
    this.id = info.id
    this.title = info.title
    this.directory = directory
    this.root = parent?.root ?? this
    this.subagent = parent && { agent_id: info.id, agent_type: info.agent }
  }

  // Events reach akw in order. A subagent's belong to the current turn of the session that started it.
  ask(event, fields = {}) {
    const { root } = this
    const about = { session_id: root.id, cwd: root.directory, turn_id: root.turns.at(-1), title: root.title }
    const payload = { hook_event_name: event, ...about, is_run: root.isRun, ...this.subagent, ...fields }
    root.sent = root.sent.then(() => callAkw(payload))
    return root.sent
  }

  async send(event, fields) {
    return (await this.ask(event, fields)).additionalContext ?? ""
  }

  start() {
    this.isOpen = !this.subagent
    this.context = [this.subagent ? this.send("SubagentStart") : this.send("SessionStart", { source: "startup" })]
  }

  end() {
    clearTimeout(this.idleTimer)
    this.sendRevert()
    if (this.isOpen) this.send("SessionEnd")
    this.isOpen = false
    return this.sent
  }

  deliver(messageID) {
    const text = this.waiting.get(messageID)
    if (!this.waiting.delete(messageID)) return
    this.isRun = RUN_PROMPT.test(text)
    this.sendRevert()
    if (!this.isOpen) this.start()
    this.turns.push(messageID)
    this.context.push(this.send("UserPromptSubmit", { parts: [{ type: "text", text }] }))
  }

  // The answer is what the model should read beside the call's result.
  async sendCall(callID, outcome) {
    const call = this.calls.get(callID)
    if (!this.calls.delete(callID)) return ""
    const isWanted = KEPT_TOOLS.test(call.tool) || call.tool === "read" || outcome.error?.type === "permission.rejected"
    if (!isWanted) return ""
    const state = { input: call.input, ...outcome }
    return this.send("PostToolUse", { tool_name: call.tool, tool_use_id: callID, state })
  }

  // A revert can be taken back until the next prompt or the session's end. Message ids ascend.
  sendRevert() {
    const first = this.revertedFrom
    this.revertedFrom = undefined
    if (!first) return
    for (const turn_id of [first, ...this.turns.filter((turn) => turn > first)]) this.send("Undo", { turn_id })
  }

  compacted(summary) {
    this.send("PostCompact", { compact_summary: summary })
    const [earlier] = this.context
    const briefing = this.send("SessionStart", { source: "compact" })
    this.context = [briefing.then((text) => text || earlier)]
    this.isOpen = true
  }

  // No event says that the person has left, so a long silence stands for that.
  rest() {
    this.isBusy = false
    clearTimeout(this.idleTimer)
    if (this.isRun) this.end()
    else this.idleTimer = setTimeout(() => this.end(), IDLE_TIME).unref()
  }

  take(type, data) {
    // A tool that is refused or interrupted gives no `execute.after`. There is no result to add a note to.
    if (type === "session.tool.failed") {
      const { error, content, metadata } = data
      this.context.push(this.sendCall(data.id, { status: "error", error, content, metadata }))
    }
    if (this.subagent) return
    if (type === "session.renamed") this.title = data.title
    if (type === "session.inbox.delivered") this.deliver(data.inboxID)
    if (type === "session.text.ended") this.send("Stop", { last_assistant_message: data.text })
    if (type === "session.compaction.ended") this.compacted(data.text)
    if (type === "session.revert.staged") this.revertedFrom = data.revert.messageID
    if (type === "session.revert.cleared") this.revertedFrom = undefined
    if (type === "session.revert.committed") this.sendRevert()
    if (type === "session.execution.started") {
      this.isBusy = true
      clearTimeout(this.idleTimer)
    }
    if (type === "session.execution.interrupted" && data.reason === "user") this.send("Interrupt")
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) this.rest()
  }
}

const setup = async (host) => {
  if (!host.session?.hook) return // Late releases of OpenCode 1 call this too, with a part of the interface.
  const { directory } = host.location
  const sessions = new Map()

  const sessionOf = async (sessionID) => {
    if (sessions.has(sessionID)) return sessions.get(sessionID)
    const info = await host.session.get({ sessionID }).catch(() => ({ id: sessionID }))
    const parent = info.parentID ? await sessionOf(info.parentID) : undefined
    if (!sessions.has(sessionID)) sessions.set(sessionID, new Session(info, directory, parent))
    return sessions.get(sessionID)
  }

  await host.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    const session = await sessionOf(sessionID)
    if (session.subagent) return
    session.waiting.set(messageID, prompt.text)
    if (!session.isBusy) session.deliver(messageID)
  })

  await host.session.hook("context", async ({ sessionID, system, messages }) => {
    const session = await sessionOf(sessionID)
    // A subagent, or a turn that goes on after the server or the plugin was restarted.
    if (!session.context.length) {
      session.turns.push(messages.findLast((message) => message.role === "user")?.id)
      session.start()
    }
    const texts = await Promise.all(session.context)
    system.push(...texts.filter(Boolean).map((text) => ({ type: "text", text })))
  })

  // `opencode run` returns after this, so what follows it in a script finds the session recorded.
  await host.session.hook("experimental.idle", async ({ sessionID }) => {
    const session = sessions.get(sessionID)
    if (session?.isRun) await session.end()
  })

  // Throwing stops the call, and the model reads the message. Only a rule's refusal does so.
  await host.tool.hook("execute.before", async ({ sessionID, tool, id, input }) => {
    const session = await sessionOf(sessionID)
    session.calls.set(id, { tool, input })
    if (!RULED_TOOLS.test(tool)) return
    const answer = await session.ask("PreToolUse", { tool_name: tool, tool_use_id: id, tool_input: input })
    if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
  })

  await host.tool.hook("execute.after", async (call) => {
    if (call.status !== "completed") return
    const { content = [], metadata } = call.result
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content
    const outcome = { status: "completed", content: call.tool === "read" ? [] : parts, metadata }
    const note = await sessions.get(call.sessionID)?.sendCall(call.id, outcome)
    if (note) call.result = { ...call.result, content: [...parts, { type: "text", text: note }] }
  })

  // OpenCode gives a subagent's shell the subagent's own id, which akw does not know. This hook is told no session.
  await host.shell.hook("create.before", ({ command, env }) => {
    const isRunning = (session) => [...session.calls.values()].some((call) => call.input?.command === command)
    const callers = [...sessions.values()].filter(isRunning)
    const roots = new Set(callers.map((session) => session.root.id))
    if (roots.size === 1) env.AKW_OPENCODE_SESSION_ID = callers[0].root.id
    else delete env.AKW_OPENCODE_SESSION_ID
  })

  const stop = new AbortController()
  const listen = async () => {
    for await (const { type, data, location } of host.event.subscribe({ signal: stop.signal })) {
      // A resumed session may be reverted or compacted before any hook is called for it.
      const mayComeFirst = type === "session.revert.staged" || type === "session.compaction.ended"
      if (mayComeFirst && location?.directory === directory) await sessionOf(data.sessionID)
      const session = sessions.get(data?.sessionID)
      const hasLeft = type === "session.moved" && data.location.directory !== directory
      if (session && (hasLeft || type === "session.deleted")) {
        session.end()
        sessions.delete(session.id)
      } else {
        session?.take(type, data)
      }
    }
  }
  listen().catch(() => {}) // The stream ends with the folder's services.

  return async () => {
    stop.abort()
    await Promise.all([...sessions.values()].map((session) => session.end()))
  }
}

// Early releases of OpenCode 1 call every export, and fail on an object. Only their runtime tells them apart.
const isEarly = globalThis.Bun?.semver.satisfies(Bun.version, "<1.3.12")

export default isEarly ? async () => ({}) : { id: "akw", server: Akw, setup }
