// Every view works without this. It adds search as you type, live updates and keys.
const here = new URL(location)
if (here.searchParams.has("token")) {
  here.searchParams.delete("token")
  history.replaceState(null, "", here)
}

async function fetchPart(address, id, signal) {
  const text = await (await fetch(address, { signal })).text()
  return new DOMParser().parseFromString(text, "text/html").getElementById(id)
}

const form = document.getElementById("search")
let typing, asking
form?.addEventListener("input", () => {
  clearTimeout(typing)
  typing = setTimeout(async () => {
    asking?.abort()
    asking = new AbortController()
    const address = `/search?${new URLSearchParams(new FormData(form))}`
    const results = await fetchPart(address, "results", asking.signal).catch(() => null)
    if (!results) return
    document.getElementById("results").replaceChildren(...results.childNodes)
    history.replaceState(null, "", address)
  }, 80)
})

async function follow() {
  const main = document.getElementById("main")
  if (!main.dataset.version) return
  try {
    const answer = document.hidden ? null : await fetch("/version")
    document.getElementById("offline").hidden = answer?.ok ?? true
    if (answer?.ok && (await answer.text()) !== main.dataset.version) {
      const focused = document.activeElement.getAttribute("href")
      const fresh = await fetchPart(location.href, "main")
      fresh.dataset.version ??= "broken"
      main.replaceWith(fresh)
      if (focused) fresh.querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true })
    }
  } catch {
    document.getElementById("offline").hidden = false
  }
  setTimeout(follow, 700)
}
follow()

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return
  const isTyping = event.target.matches("input, select, textarea")
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (form && step && !event.target.matches("select")) {
    const stops = [form.q, ...document.querySelectorAll("#results a")]
    stops[stops.indexOf(document.activeElement) + step]?.focus()
    event.preventDefault()
  } else if (event.key === "Escape") {
    event.target.blur()
  } else if (!isTyping && event.key === "/") {
    document.querySelector("input[type=search]").focus()
    event.preventDefault()
  } else if (!isTyping && !event.repeat) {
    document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click()
  }
})
