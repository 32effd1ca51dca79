import { useSyncExternalStore } from "react";

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

/** The parts of "#/desk/4f2a". The route is in the fragment, so any host serves it under any path. */
export const useRoute = (): string[] =>
  useSyncExternalStore(onHashChange, () => location.hash)
    // A notice links to "#/inbox/HASH", and holds are answered on the Desk's page.
    .replace(/^#\/inbox\b.*/, "#/desk")
    .split("/")
    .slice(1);
