// Fetch the briefing once the rest of a project's page is on show, and again whenever that changes.
import { ask, parsed } from "./site.js"

const place = () => document.querySelector("#briefing pre")
let text = "Composing…"

async function fill() {
  const address = place()?.querySelector("a")?.href
  if (!address) return
  place().textContent = text
  try {
    const page = parsed((await ask(address)).text)
    text = (page.querySelector("#briefing pre") ?? page.getElementById("main")).textContent
  } catch (error) {
    text = error.message
  }
  place()?.replaceChildren(text)
}

document.addEventListener("updated", fill)
fill()
