// Review works without this. It adds keys, finding as you type, and an Undo that stays with its tab.
const review = document.getElementById("review")
const decision = document.getElementById("decision")
const rejection = document.getElementById("rejection")
const FIELDS = "textarea, select, input:not([type=radio], [type=checkbox], [type=hidden])"

async function fetchText(address, fields, signal) {
  const answer = await fetch(`${address}?${new URLSearchParams(fields)}`, { signal })
  if (!answer.ok) throw new Error(answer.statusText)
  return answer.text()
}

// A link may have come from another tab, or name none. Only the browser knows which tab this is.
async function claimForThisTab() {
  const tab = (sessionStorage.reviewTab ??= crypto.randomUUID())
  if (review.dataset.tab === tab) return
  const withTab = (address) => {
    const url = new URL(address)
    url.searchParams.set("tab", tab)
    return url.pathname + url.search
  }
  const bar = document.getElementById("bar")
  bar.replaceChildren()
  for (const field of review.querySelectorAll("[name=tab]")) field.value = tab
  for (const link of review.querySelectorAll("a[href^='/review?']")) link.href = withTab(link.href)
  history.replaceState(null, "", withTab(location.href))
  bar.innerHTML = await fetchText("/review/undo", { tab, path: review.dataset.path }).catch(() => "")
}
claimForThisTab()

function press(control) {
  if (control.matches(FIELDS)) {
    control.focus()
    control.setSelectionRange(control.value.length, control.value.length)
  } else if (control.matches("summary")) {
    // Both at once, or the next letter that is typed would be taken for a key.
    control.parentElement.open = true
    control.parentElement.querySelector(FIELDS).focus()
  } else {
    control.click()
  }
}

// This captures, to see a field while it still has the focus.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches(FIELDS)
  if (event.isComposing) return
  if (event.key === "Enter" && event.repeat && event.target.id !== "wording") {
    event.preventDefault()
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.id === "wording") {
    review.querySelector(".actions .primary")?.click()
  } else if (event.key === "Escape" && rejection?.open) {
    rejection.open = false
    event.target.blur()
  } else if (event.key === "Escape" && isTyping) {
    event.target.blur()
  } else if (!isTyping && !event.repeat && !(event.ctrlKey || event.metaKey || event.altKey)) {
    const control = event.key !== " " && review.querySelector(`[data-key~="${CSS.escape(event.key.toLowerCase())}"]`)
    if (!control) return
    event.preventDefault()
    press(control)
  }
}, true)

rejection?.querySelector("summary").addEventListener("click", (event) => {
  if (rejection.open) return
  event.preventDefault()
  press(event.currentTarget)
})

// A refused rejection comes back with the wording, too.
rejection?.querySelector("form").addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of new FormData(decision)) formData.set(name, value)
})

const project = decision?.elements.project
project?.addEventListener("input", () => (decision.elements.reach.value = "project"))
decision?.addEventListener("change", ({ target }) => {
  if (target.name !== "reach") return
  if (target.value === "project") project.focus() // Or its name would be taken for keys.
  else project.value = ""
})

const pages = document.getElementById("pages")
const related = pages?.innerHTML
let finding
document.getElementById("find")?.addEventListener("input", async ({ target }) => {
  finding?.abort()
  const { signal } = (finding = new AbortController())
  await new Promise((resolve) => setTimeout(resolve, 100))
  try {
    pages.innerHTML = target.value.trim() ? await fetchText("/review/pages", { find: target.value }, signal) : related
  } catch {
    if (!signal.aborted) pages.textContent = "The search failed. Is akw ui still running?"
  }
})

const queue = review.querySelector(".queue .list")
if (queue) queue.scrollTop = queue.querySelector("[aria-current]").offsetTop - queue.clientHeight / 3

const filter = document.getElementById("filter")
if (filter) {
  filter.hidden = false
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/)
    for (const row of queue.children) row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word))
  })
}
