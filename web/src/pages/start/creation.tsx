import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { type Address, formatEther } from "viem";
import { Covenant, CovenantError } from "../../../../src/browser.ts";
import type { openNode } from "../../../../src/chain/index.ts";
import { plural } from "../../../../src/core/index.ts";
import { type Compiled, type Mandate, readBack } from "../../../../src/mandate/index.ts";
import { chainName } from "../../site/open.ts";
import { noteCreated } from "../../site/stored.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Failure, Loaded, Loading } from "../../ui/states.tsx";
import { Bullets } from "../../ui/words.tsx";
import type { Actor } from "../../wallet/actor.tsx";
import { useSending } from "../../wallet/sending.ts";
import { Buttons } from "../../wallet/signing.tsx";

export interface Place {
  rpc: string[];
  node: Awaited<ReturnType<typeof openNode>>;
  coin: { symbol: string; address: Address };
}

interface Props {
  place: Place;
  actor: Actor;
  text: string;
  draft: Compiled;
  onClose: () => void;
}

const linesOf = ({ chainId, owner, cost, node, shared, mandate }: Covenant.DeployPlan, { coin }: Place): string[] => [
  `Create a Covenant and its Vault on ${chainName(chainId)}, owned by ${owner}, for ${coin.symbol} at ${coin.address}.`,
  `It costs at most about ${Number(formatEther(cost)).toPrecision(2)} ${node.chain?.nativeCurrency.symbol} in gas.`,
  ...(shared.length > 0
    ? [
        `This chain lacks the code that Covenants share, so your wallet first asks for ${plural(shared.length, "more transaction")}.`,
      ]
    : []),
  ...readBack(mandate!),
];

export function Creation({ place, actor, text, draft, onClose }: Props) {
  const { rpc, coin, node } = place;
  // "For 90 days" compiles anew each time, and a creation that is taken up again must be the very same.
  const begun = `begun ${node.chain.id} ${text}`;
  const [mined, setMined] = useState(0);
  const [restart, setRestart] = useState(false);
  const plan = useQuery({
    queryKey: ["creation", useId()],
    queryFn: () =>
      Covenant.planDeploy({
        rpc,
        owner: actor.address,
        stablecoins: { [coin.symbol]: coin.address },
        mandate: (JSON.parse(sessionStorage.getItem(begun) ?? "null") as Mandate | null) ?? draft.mandate,
      }),
    staleTime: "static",
    gcTime: 0,
  });
  const sending = useSending(actor, async (signer, options) => {
    sessionStorage.setItem(begun, JSON.stringify(plan.data!.mandate));
    const queryOf = ({ deployment }: Covenant.Deployed) =>
      String(new URLSearchParams([["contract", deployment.covenant], ...rpc.map((url) => ["rpc", url])]));
    setRestart(false);
    const save = (made: Covenant.Deployed) => noteCreated(queryOf(made));
    const deployed = await Covenant.deploy(signer, plan.data!, { ...options, restart, onMined: setMined, save });
    sessionStorage.removeItem(begun);
    location.assign(`?${queryOf(deployed)}#/setup`);
  });
  const isBusy = sending.isPending || sending.isSuccess;
  const isOther = sending.error instanceof CovenantError && sending.error.code === "OTHER_DEPLOYMENT";
  return (
    <Dialog title="Create the Covenant" onClose={onClose}>
      <Loaded query={plan} doing="Checking the chain and the token">
        {(made) => <Bullets of={linesOf(made, place)} />}
      </Loaded>
      {isBusy && (
        <Loading>{`Waiting for the signature and the chain${mined > 0 ? `, with ${mined} done` : ""}`}</Loading>
      )}
      <Failure error={sending.error} />
      {isOther && (
        <label className="flex items-center gap-2 text-sm">
          <input type="checkbox" checked={restart} onChange={({ target }) => setRestart(target.checked)} />
          Abandon the one that was begun, and pay for a new one
        </label>
      )}
      <Buttons close={sending.isIdle ? "Cancel" : "Close"} onClose={onClose}>
        {plan.data && (
          <button className="button button-main" disabled={isBusy} onClick={sending.start}>
            Sign and send
          </button>
        )}
      </Buttons>
    </Dialog>
  );
}
