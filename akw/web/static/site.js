// Every view works without this. It adds live updates and keys.
const POLL_MS = 700
const STOPPED = "akw ui has stopped. Start it again, and open the address that it prints."
const RESTARTED = "akw ui was started again. Open the new address that it printed."

const here = new URL(location)
if (here.searchParams.has("token")) {
  here.searchParams.delete("token")
  history.replaceState(history.state, "", here)
}

// Fetch from the server. If it is gone, or no longer knows this browser, the error's message says so.
export async function ask(address, signal, request = {}) {
  let answer, text
  try {
    answer = await fetch(address, { signal, ...request })
    text = await answer.text()
  } catch {
    throw new Error(STOPPED)
  }
  if (answer.status === 401) throw new Error(RESTARTED)
  return { ok: answer.ok, text, url: answer.url }
}

export function parsed(text) {
  return new DOMParser().parseFromString(text, "text/html")
}

// Put a newer copy in the place of the page's content. What has the focus keeps it, and what was unfolded stays so.
function replace(main, fresh) {
  const focused = document.activeElement.getAttribute("href")
  for (const unfolded of main.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${CSS.escape(unfolded.id)}`)?.setAttribute("open", "")
  }
  main.replaceWith(fresh)
  if (focused) fresh.querySelector(`a[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true })
}

async function update(main) {
  const version = await ask("/version")
  if (!version.ok || !main.dataset.version || version.text === main.dataset.version) return
  const fresh = parsed((await ask(location.href)).text).getElementById("main")
  if (!fresh) return
  if ("failed" in main.dataset && !("failed" in fresh.dataset)) {
    location.reload() // The view has a title, styles and scripts that the error's page lacks.
  } else {
    fresh.dataset.version ??= version.text
    replace(main, fresh)
    document.dispatchEvent(new Event("updated"))
  }
}

async function follow() {
  const offline = document.getElementById("offline")
  if (!document.hidden) {
    try {
      await update(document.getElementById("main"))
      if (!offline.hidden) document.dispatchEvent(new Event("reconnected"))
      offline.hidden = true
    } catch (error) {
      if (offline.textContent !== error.message) offline.textContent = error.message
      offline.hidden = false
    }
  }
  setTimeout(follow, POLL_MS)
}
if (document.querySelector("#main[data-version], #search")) setTimeout(follow, POLL_MS)

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return
  const isTyping = event.target.matches("input, select, textarea")
  if (event.key === "Escape") {
    event.target.blur()
  } else if (!isTyping && event.key === "/") {
    document.querySelector("input[type=search]").focus()
    event.preventDefault()
  }
})
