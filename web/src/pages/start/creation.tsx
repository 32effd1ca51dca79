import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { formatEther } from "viem";
import { Covenant, CovenantError } from "../../../../src/browser.ts";
import { parseAddress, plural } from "../../../../src/core/index.ts";
import { type Mandate, readBack } from "../../../../src/mandate/index.ts";
import { chainName } from "../../site/open.ts";
import { noteCreated } from "../../site/stored.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { isDeclined } from "../../ui/failures.ts";
import { Button } from "../../ui/forms.tsx";
import { Failure, Loaded, Loading } from "../../ui/states.tsx";
import { Bullets } from "../../ui/words.tsx";
import type { Actor } from "../../wallet/actor.tsx";
import { useSending } from "../../wallet/sending.ts";
import { Buttons } from "../../wallet/signing.tsx";
import { type Answers, noteBegun, noteFinished } from "./answers.ts";
import type { Place } from "./place.ts";

interface Props {
  place: Place;
  actor: Actor;
  answers: Answers;
  mandate: Mandate;
  onClose: () => void;
}

const linesOf = (
  { chainId, owner, updater, cost, node, shared, mandate }: Covenant.DeployPlan,
  { coin }: Place,
): string[] => [
  `Create a Covenant and its Vault on ${chainName(chainId)}, owned by ${owner}, for ${coin.symbol} at ${coin.address}.`,
  ...(updater ? [`First create an oracle, in one more transaction. Only ${updater} can post its prices.`] : []),
  `It costs at most about ${Number(formatEther(cost)).toPrecision(2)} ${node.chain?.nativeCurrency.symbol} in gas.`,
  ...(shared.length > 0
    ? [
        `This chain lacks the code that Covenants share, so your wallet first asks for ${plural(shared.length, "more transaction")}.`,
      ]
    : []),
  ...readBack(mandate!),
];

export function Creation({ place, actor, answers, mandate, onClose }: Props) {
  const { rpc, coin, market } = place;
  const [mined, setMined] = useState(0);
  const [restart, setRestart] = useState(false);
  const plan = useQuery({
    queryKey: ["creation", useId()],
    queryFn: () =>
      Covenant.planDeploy({
        ...market,
        rpc,
        owner: actor.address,
        updater: mandate.trading ? parseAddress(answers.updater) : undefined,
        stablecoins: { [coin.symbol]: coin.address },
        mandate,
      }),
    staleTime: "static",
    gcTime: 0,
  });
  const sending = useSending(actor, async (signer, options) => {
    const send: typeof signer.send = (call, onSigned) => {
      if (!call.to) noteBegun({ answers, mandate: plan.data!.mandate! });
      return signer.send(call, onSigned).catch((error: unknown) => {
        if (isDeclined(error)) noteBegun();
        throw error;
      });
    };
    const queryOf = ({ deployment }: Covenant.Deployed) =>
      String(new URLSearchParams([["contract", deployment.covenant], ...rpc.map((url) => ["rpc", url])]));
    setRestart(false);
    const save = (made: Covenant.Deployed) => noteCreated(queryOf(made));
    const deployed = await Covenant.deploy({ ...signer, send }, plan.data!, {
      ...options,
      restart,
      onMined: setMined,
      save,
    });
    noteFinished();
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
          <Button look="button-main" isOff={isBusy} onClick={sending.start}>
            Sign and send
          </Button>
        )}
      </Buttons>
    </Dialog>
  );
}
