import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { StartPage } from "./pages/start/page.tsx";
import { useRoute } from "./route.ts";
import { Shell } from "./shell.tsx";
import { SiteContext, useSite } from "./site/context.ts";
import { openSite, type Site } from "./site/open.ts";
import { REFRESH_MS, useStatus } from "./site/queries.ts";
import { Welcome } from "./site/welcome.tsx";
import { Loading } from "./ui/states.tsx";
import { ActorProvider } from "./wallet/actor.tsx";
import { SigningProvider } from "./wallet/signing.tsx";

/** The record's names can change while the app is open, so they come with the status. */
function WithNames({ children }: { children: ReactNode }) {
  const [site, names] = [useSite(), useStatus().data?.names];
  return <SiteContext value={useMemo(() => ({ ...site, names }), [site, names])}>{children}</SiteContext>;
}

/** A server that is started again may have its sandbox on another port, so it is asked while the endpoint fails. */
function Reopen() {
  const [{ hasDesk, deployment }, { isError }, queries] = [useSite(), useStatus(), useQueryClient()];
  useQuery({
    queryKey: ["reopening"],
    async queryFn() {
      const site = await openSite();
      if (site && site.deployment.rpc.join() !== deployment.rpc.join()) queries.setQueryData(["site"], site);
      return null;
    },
    enabled: hasDesk && isError,
    refetchInterval: REFRESH_MS,
  });
  return null;
}

export function App() {
  const opening = useQuery({ queryKey: ["site"], queryFn: openSite, staleTime: "static" });
  const [chosen, choose] = useState<Site>();
  const [slug] = useRoute();
  const site = chosen ?? opening.data;

  if (opening.isPending) {
    return (
      <main className="grid min-h-dvh place-items-center">
        <Loading>Finding the Covenant</Loading>
      </main>
    );
  }
  if (slug === "start") return <StartPage known={site?.deployment} />;
  if (!site) return <Welcome error={opening.error} onOpen={choose} />;
  return (
    <SiteContext value={site}>
      <Reopen />
      <WithNames>
        <ActorProvider node={site.connection?.node}>
          <SigningProvider>
            <Shell />
          </SigningProvider>
        </ActorProvider>
      </WithNames>
    </SiteContext>
  );
}
