// Brings a search's match into view. Back and reload keep the reader's own place.
function showMatch() {
  const match = document.getElementById("match")
  if (!match) return
  for (let fold = match.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true
  if (performance.getEntriesByType("navigation")[0].type === "navigate") {
    match.scrollIntoView({ block: "center", inline: "nearest" })
  }
}

showMatch()
addEventListener("load", showMatch) // Images have taken their room by then.
