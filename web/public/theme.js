// A file of its own, run before the first paint, so that the wrong theme never shows.
try {
  document.documentElement.dataset.theme = localStorage.getItem('tracehound-theme') ?? 'system'
} catch {
  // With storage blocked, the system's theme holds.
}
