// Review's keys. A letter may be a command or part of a word, and only the keys around it tell which.
const FIELDS = "textarea, select, input:not([type=radio], [type=checkbox], [type=hidden])"
const MOVES = ["j", "k", "s"]
const ALONE_MS = 200 // A key that changes something has no other letter this close to it, before or after.
const PAUSE_MS = 600 // A pause of this length ends a burst of typing.
const SHOWN_MS = 3000

let lastKeyAt = -Infinity
let isStray = false // Whether this burst began outside a field, or before its page had come.
let ahead = "" // What was typed while a page was on its way.
let held // The key that waits to see whether it stands alone.
let hiding

const isWaiting = () => document.getElementById("review").hasAttribute("aria-busy")
const controlFor = (key) => document.querySelector(`#review [data-key~="${CSS.escape(key.toLowerCase())}"]`)

export function press(control) {
  if (control.matches(FIELDS)) {
    control.focus()
    control.setSelectionRange(control.value.length, control.value.length)
  } else if (control.matches("summary")) {
    // Both at once, or the next letter that is typed would be taken for a key.
    control.parentElement.open = true
    press(control.parentElement.querySelector(FIELDS))
  } else {
    control.click()
  }
}

// Act on what was typed ahead, now that its page is here. Only a move or a reason is safe on an item not yet seen.
export function catchUp(isAsExpected) {
  const typed = ahead
  ahead = ""
  if (!typed) return
  const first = typed[0].toLowerCase()
  const control = isAsExpected && controlFor(first)
  if (control && first === "r") {
    press(control)
    document.activeElement.value += typed.slice(1)
    document.activeElement.dispatchEvent(new Event("input", { bubbles: true }))
  } else if (control && [...typed.toLowerCase()].every((key) => MOVES.includes(key))) {
    isStray = false
    press(control)
    ahead = typed.slice(1)
  } else {
    sayIgnored(`Ignored “${typed}”: the page was still on its way.`)
  }
}

function sayIgnored(sentence) {
  const note = document.getElementById("ignored")
  note.textContent = sentence
  note.hidden = false
  clearTimeout(hiding)
  hiding = setTimeout(() => (note.hidden = true), SHOWN_MS)
}

function ignore(event) {
  event.preventDefault()
  isStray = true
  sayIgnored("Ignored: typing decides nothing. Pause, then press one key. R opens a place for a reason.")
}

function hold(control) {
  control.classList.add("pressed")
  const timer = setTimeout(() => {
    release()
    if (!isWaiting()) control.click()
  }, ALONE_MS)
  held = { control, timer }
}

function release() {
  clearTimeout(held?.timer)
  held?.control.classList.remove("pressed")
  held = undefined
}

function onEscape({ target }) {
  const rejection = document.getElementById("rejection")
  if (rejection?.open) rejection.open = false
  else if (!target.matches(FIELDS)) controlFor("escape")?.click()
  target.blur()
}

function onEnter(event) {
  const { target } = event
  const withControl = event.ctrlKey || event.metaKey
  if (target.matches("textarea") && !withControl) return
  if (isStray || event.repeat) {
    ignore(event)
  } else if (target.matches("#wording, #rule *") && withControl) {
    event.preventDefault()
    const withRule = target.closest("#rule") && controlFor("w")
    const button = withRule || document.querySelector(".actions .primary")
    button?.click()
  } else if (target.id === "filter") {
    document.querySelector(".queue li:not([hidden]) a")?.click()
  }
}

function onLetter(event, sinceLast) {
  if (isStray) return ignore(event)
  if (event.key === " ") return // It scrolls, or presses what has the focus.
  const control = controlFor(event.key)
  if (!control) return event.key === "/" || ignore(event) // The slash goes to Search.
  event.preventDefault()
  if (!control.matches("button, [type=radio]")) press(control)
  else if (sinceLast < ALONE_MS) ignore(event)
  else hold(control)
}

function onKey(event) {
  const isLetter = event.key.length === 1 && !(event.ctrlKey || event.metaKey || event.altKey)
  if (event.isComposing || !(isLetter || ["Enter", "Backspace", "Escape"].includes(event.key))) return
  const isInField = event.target.matches(FIELDS)
  if (event.repeat && isLetter && !isInField) return
  const sinceLast = performance.now() - lastKeyAt
  lastKeyAt = performance.now()
  if (sinceLast >= PAUSE_MS) isStray = false
  if (held) isStray = true
  release()

  if (isWaiting()) {
    event.preventDefault()
    isStray = true
    if (isLetter) ahead += event.key
    else if (event.key === "Backspace") ahead = ahead.slice(0, -1)
    else ignore(event)
  } else if (event.key === "Escape") {
    endBurst()
    onEscape(event)
  } else if (event.key === "Enter") {
    onEnter(event)
  } else if (isLetter && !isInField) {
    onLetter(event, sinceLast)
  }
  if (event.defaultPrevented) event.stopPropagation() // Or a stray slash would go to Search.
}

function endBurst() {
  release()
  isStray = false
  lastKeyAt = -Infinity
}

// These capture, to see a field while it still has the focus.
addEventListener("keydown", onKey, true)
addEventListener("pointerdown", endBurst, true)
