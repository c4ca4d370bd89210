// What was typed for each item and not yet decided on. The tab keeps it, through other pages and reloads.
const RULE = ["when_command", "when_path", "when_text"]
const WORDS = ["wording", "reason", ...RULE]
const NAMES = [...WORDS, "rule_action", "reach", "project", "personal"]

const stored = () => JSON.parse(sessionStorage.reviewTyped ?? "{}")
const store = (path, typed) => (sessionStorage.reviewTyped = JSON.stringify({ ...stored(), [path]: typed }))
const shown = (name) => document.forms.decision?.elements[name] ?? document.querySelector(`#rejection [name=${name}]`)
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value)

export const forget = (path) => store(path, undefined)

export function keep(name) {
  if (!NAMES.includes(name)) return
  const [path, version] = [shown("path").value, shown("version").value]
  const earlier = stored()[path]
  const fields = { ...(earlier?.version === version && earlier.fields), [name]: valueOf(shown(name)) }
  store(path, { version, title: document.querySelector(".item h1").textContent, fields })
}

// Put back what was typed for the item on show. Words whose item has changed or gone are shown above it.
export function restore() {
  const queued = [...document.querySelectorAll(".queue li a")].map((link) => new URL(link.href).searchParams.get("path"))
  for (const [path, typed] of Object.entries(stored())) {
    if (!queued.includes(path)) setAside(path, typed, "is no longer waiting")
    else if (path === shown("path").value) putBack(path, typed)
  }
}

function putBack(path, typed) {
  const version = shown("version").value
  const missing = Object.entries(typed.fields).filter(([name, value]) => shown(name) && valueOf(shown(name)) !== value)
  if (missing.length && typed.version !== version) return setAside(path, typed, "has changed since")
  store(path, { ...typed, version })
  for (const [name, value] of missing) {
    const field = shown(name)
    field[field.type === "checkbox" ? "checked" : "value"] = value
    if (value) field.closest?.("details")?.setAttribute("open", "")
  }
}

function setAside(path, typed, why) {
  const words = WORDS.map((name) => typed.fields[name]?.trim()).filter(Boolean)
  if (!words.length) return forget(path)
  const made = (tag, properties) => Object.assign(document.createElement(tag), properties)
  const notice = made("div", { className: "notice refusal" })
  const text = made("div")
  text.append(made("p", { textContent: `“${typed.title}” ${why}. You had typed:` }))
  text.append(...words.map((textContent) => made("blockquote", { textContent })))
  const dismiss = made("button", { textContent: "Dismiss" })
  dismiss.addEventListener("click", () => {
    if (stored()[path]?.version === typed.version) forget(path)
    notice.remove()
  })
  notice.append(text, dismiss)
  document.getElementById("set-aside").append(notice)
}
