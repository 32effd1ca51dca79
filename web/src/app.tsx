import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { Shell } from "./shell.tsx";
import { SiteContext, useSite } from "./site/context.ts";
import { openSite, type Site } from "./site/open.ts";
import { useStatus } from "./site/queries.ts";
import { Welcome } from "./site/welcome.tsx";
import { Loading } from "./ui/states.tsx";
import { ActorProvider } from "./wallet/actor.tsx";
import { SigningProvider } from "./wallet/signing.tsx";

/** The record's names can change while the app is open, so they come with the status. */
function WithNames({ children }: { children: ReactNode }) {
  const [site, names] = [useSite(), useStatus().data?.names];
  return <SiteContext value={useMemo(() => ({ ...site, names }), [site, names])}>{children}</SiteContext>;
}

export function App() {
  const opening = useQuery({ queryKey: ["site"], queryFn: openSite, staleTime: "static" });
  const [chosen, choose] = useState<Site>();
  const site = chosen ?? opening.data;

  if (opening.isPending) {
    return (
      <main className="grid min-h-dvh place-items-center">
        <Loading>Finding the Covenant</Loading>
      </main>
    );
  }
  if (!site) return <Welcome error={opening.error} onOpen={choose} />;
  return (
    <SiteContext value={site}>
      <WithNames>
        <ActorProvider>
          <SigningProvider>
            <Shell />
          </SigningProvider>
        </ActorProvider>
      </WithNames>
    </SiteContext>
  );
}
