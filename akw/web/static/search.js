// Search as you type, the arrow keys, and the place that Back returns to.
import { ask, parsed } from "./site.js"

const TYPING_MS = 80
const PATIENCE_MS = 1000 // After this, the hits of the query before are taken away.

const form = document.getElementById("search")
const results = document.getElementById("results")
let typing, asking

function say(text, kind) {
  const line = Object.assign(document.createElement("p"), { textContent: text, className: kind, role: "alert" })
  results.replaceChildren(line)
}

function formAddress() {
  const filled = [...new FormData(form)].filter(([, value]) => value)
  return `/search?${new URLSearchParams(filled)}`
}

async function show(address) {
  asking?.abort()
  const { signal } = (asking = new AbortController())
  results.ariaBusy = true
  const slow = setTimeout(() => signal.aborted || say("Searching…", "quiet"), PATIENCE_MS)
  try {
    const page = parsed((await ask(address, signal)).text)
    const fresh = page.getElementById("results")
    if (fresh) results.replaceChildren(...fresh.childNodes)
    else say((page.getElementById("main") ?? page.body).textContent, "warning")
  } catch (error) {
    if (signal.aborted) return
    say(error.message, "warning")
  } finally {
    clearTimeout(slow)
  }
  results.ariaBusy = false
  history.replaceState(null, "", address)
}

function showSoon() {
  clearTimeout(typing)
  typing = setTimeout(() => show(formAddress()), TYPING_MS)
}

form.addEventListener("input", showSoon)
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) {
    event.preventDefault()
    showSoon()
  }
})
form.addEventListener("click", (event) => {
  if (!event.target.matches("[data-since]")) return
  form.since.value = event.target.dataset.since
  form.until.value = ""
  showSoon()
})
document.addEventListener("reconnected", () => show(location.href))

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  const hasOwnArrows = event.target.matches("select, [type=date]")
  if (!step || hasOwnArrows || event.ctrlKey || event.metaKey || event.altKey) return
  const stops = [form.q, ...results.querySelectorAll(".item > a")]
  stops[stops.indexOf(document.activeElement) + step]?.focus()
  event.preventDefault()
})

// The address holds the query, the filters and the page. The link that was followed is kept beside it.
results.addEventListener("click", (event) => {
  const link = event.target.closest("a")
  if (!link) return
  const hit = link.closest(".item")?.querySelector("a")
  const place = { link: link.getAttribute("href"), hit: hit?.getAttribute("href"), scroll: scrollY }
  history.replaceState(place, "")
})

function returnTo(place) {
  const linkIn = (element, address) => element?.querySelector(`a[href="${CSS.escape(address)}"]`)
  const row = linkIn(results, place.hit)?.closest(".item")
  linkIn(row ?? results, place.link)?.focus({ preventScroll: true })
  scrollTo(0, place.scroll)
}

if (history.state?.link) returnTo(history.state)
else if (!new URLSearchParams(location.search).has("page")) form.q.focus({ preventScroll: true })
