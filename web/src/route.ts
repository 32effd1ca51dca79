import { useSyncExternalStore } from "react";

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

const useHash = () => useSyncExternalStore(onHashChange, () => location.hash).split("?");

/** The parts of "#/desk/4f2a". The route is in the fragment, so any host serves it under any path. */
export const useRoute = (): string[] => useHash()[0]!.split("/").slice(1);

type Parameters = Partial<Record<string, string>>;

/** What follows the route, as in "#/activity?agent=ops-bot", and a way to change it that adds nothing to the history. */
export function useParameters(): [Parameters, (changes: Parameters) => void] {
  const [route, query] = useHash();
  const parameters = Object.fromEntries(new URLSearchParams(query));
  function change(changes: Parameters) {
    const given = Object.entries({ ...parameters, ...changes }).filter((pair): pair is [string, string] => !!pair[1]);
    history.replaceState(null, "", given.length > 0 ? `${route}?${new URLSearchParams(given)}` : route);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  return [parameters, change];
}
