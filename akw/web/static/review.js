// Review works without this. It changes items in place, so that no key and no typed word is lost between two pages.
import { catchUp, press } from "./review_keys.js"
import { forget, keep, restore } from "./review_typed.js"
import { ask, parsed } from "./site.js"

const byId = (id) => document.getElementById(id)
const main = byId("main")
let onShow // The query of the address that is on show.
let related // The pages that are listed while nothing is searched for.
let finding

async function fetchText(address, fields, signal) {
  const answer = await ask(`${address}?${new URLSearchParams(fields)}`, signal)
  if (!answer.ok) throw new Error("The search failed.")
  return answer.text
}

// A link may have come from another tab, or name none. Only the browser knows which tab this is.
async function claimForThisTab() {
  const review = byId("review")
  const tab = (sessionStorage.reviewTab ??= crypto.randomUUID())
  if (review.dataset.tab === tab) return
  const withTab = (address) => {
    const url = new URL(address)
    url.searchParams.set("tab", tab)
    if (review.dataset.path) url.searchParams.set("path", url.searchParams.get("path") || review.dataset.path)
    return url.pathname + url.search
  }
  const bar = byId("bar")
  bar.replaceChildren()
  for (const field of review.querySelectorAll("[name=tab]")) field.value = tab
  for (const link of review.querySelectorAll("a[href^='/review?']")) link.href = withTab(link.href)
  history.replaceState(null, "", withTab(location.href))
  bar.innerHTML = await fetchText("/review/undo", { tab, path: review.dataset.path }).catch(() => "")
}

function setUp() {
  claimForThisTab()
  restore()
  onShow = location.search
  related = byId("pages")?.innerHTML
  byId("filter")?.removeAttribute("hidden")
  const queue = main.querySelector(".queue .list")
  if (queue) queue.scrollTop = queue.querySelector("[aria-current]").offsetTop - queue.clientHeight / 3
}

// Show the inbox at an address, or as it is once a form is sent there. If that fails, the page stays as it is.
async function go(address, form) {
  const review = byId("review")
  const offline = byId("offline")
  if (review.hasAttribute("aria-busy")) return
  review.setAttribute("aria-busy", "true")
  let answer, fresh
  try {
    answer = await ask(address, undefined, form && { method: "POST", body: form })
    fresh = parsed(answer.text).getElementById("main")
    if (!fresh?.querySelector("#review")) throw new Error(fresh?.textContent ?? answer.text)
  } catch (error) {
    offline.textContent = `${error.message} What you typed is still on this page.`
    offline.hidden = false
    review.removeAttribute("aria-busy")
    return catchUp(false)
  }
  offline.hidden = true
  main.replaceChildren(...fresh.childNodes)
  const isDecided = form?.has("version") && form.get("decision") === byId("review").dataset.decided
  if (isDecided || form?.has("project_chosen")) forget(form.get("path"))
  history[answer.url === location.href ? "replaceState" : "pushState"](null, "", answer.url)
  setUp()
  scrollTo(0, 0)
  const first = main.querySelector("[autofocus]")
  if (first?.matches("input")) press(first)
  else first?.focus()
  catchUp(!main.querySelector("#bar .refusal"))
}

async function findPages(words) {
  const pages = byId("pages")
  finding?.abort()
  const { signal } = (finding = new AbortController())
  await new Promise((resolve) => setTimeout(resolve, 100))
  try {
    pages.innerHTML = words.trim() ? await fetchText("/review/pages", { find: words }, signal) : related
  } catch (error) {
    if (!signal.aborted) pages.textContent = error.message
  }
}

function filterQueue(typed) {
  const words = typed.toLowerCase().split(/\s+/)
  for (const row of main.querySelectorAll(".queue li")) {
    row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word))
  }
}

// The buttons of the reach and the project's name are one choice.
function chooseReach(changed) {
  const { reach, project } = byId("decision").elements
  if (changed === project) reach.value = "project"
  else if (reach.value === "project") project.focus() // Or its name would be taken for keys.
  else project.value = ""
  keep("reach")
  keep("project")
}

main.addEventListener("submit", (event) => {
  event.preventDefault()
  const form = new URLSearchParams(new FormData(event.target, event.submitter))
  if (event.target.closest("#rejection")) {
    // A rejection that is refused or undone comes back with the wording, too.
    for (const [name, value] of new FormData(byId("decision"))) form.set(name, value)
  }
  go("/review", form)
})

main.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/review?']")
  const summary = event.target.closest("#rejection:not([open]) > summary")
  if (!(link || summary) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return
  event.preventDefault()
  if (link) go(link.href)
  else press(summary)
})

main.addEventListener("input", ({ target }) => {
  if (target.id === "find") findPages(target.value)
  else if (target.id === "filter") filterQueue(target.value)
  else if (["reach", "project"].includes(target.name)) chooseReach(target)
  else keep(target.name)
})

addEventListener("popstate", () => location.search === onShow || location.reload())
setUp()
