import { type ReactNode, useState } from "react";
import type { Address } from "viem";
import { useConnect, useConnectors, useDisconnect } from "wagmi";
import { nameOf } from "../../../src/browser.ts";
import { useSite } from "../site/context.ts";
import { useStatus } from "../site/queries.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/forms.tsx";
import { Part } from "../ui/layout.tsx";
import { Badge, Failure } from "../ui/states.tsx";
import { Named, Sentence } from "../ui/words.tsx";
import { useCast } from "./actor.tsx";

/** wagmi's connector for `window.ethereum`. Wallets that announce themselves (EIP-6963) get one each. */
const UNNAMED = "injected";

function Wallets({ onChosen }: { onChosen?: () => void }) {
  const { actAs } = useCast();
  const connect = useConnect();
  const all = useConnectors();
  const named = all.filter(({ id }) => id !== UNNAMED);
  const connectors = named.length > 0 || !("ethereum" in window) ? named : all;
  if (connectors.length === 0) return <p className="aside">This browser has no wallet. Reading needs none.</p>;
  const onSuccess = () => (actAs(), onChosen?.());
  return (
    <>
      <div className="flex flex-wrap gap-2">
        {connectors.map((connector) => (
          <button
            key={connector.uid}
            type="button"
            className="button"
            onClick={() => connect.mutate({ connector }, { onSuccess })}
          >
            Connect {connector.id === UNNAMED ? "browser wallet" : connector.name}
          </button>
        ))}
      </div>
      <Failure error={connect.error} />
    </>
  );
}

interface ChoicesProps {
  /** The sandbox account that is offered first. */
  wanted?: Address | null;
  labelOf?: (address: Address) => string;
  onChosen?: () => void;
}

/** The ways to sign. */
export function Choices({ wanted, labelOf = (address) => address, onChosen }: ChoicesProps) {
  const { unlocked, actAs } = useCast();
  const [picked, pick] = useState<Address>();
  const account = picked ?? unlocked.find((address) => address === wanted) ?? unlocked[0];
  return (
    <>
      <Part title="Your wallet">
        <Wallets onChosen={onChosen} />
      </Part>
      {account && (
        <Part title="Or a sandbox account">
          <p className="aside">These are unlocked and their keys are public. The sandbox signs without asking.</p>
          <div className="flex flex-wrap items-end gap-2">
            <Field label="Account">
              <select className="control" value={account} onChange={({ target }) => pick(target.value as Address)}>
                {unlocked.map((address) => (
                  <option key={address} value={address}>
                    {labelOf(address)}
                  </option>
                ))}
              </select>
            </Field>
            <button type="button" className="button" onClick={() => (actAs(account), onChosen?.())}>
              Use sandbox account
            </button>
          </div>
        </Part>
      )}
    </>
  );
}

/** With a Covenant's names. `suggested` is the account that the matter in hand needs: by default, the owner. */
export function Signers({ suggested, onChosen }: { suggested?: Address; onChosen?: () => void }) {
  const [site, owner] = [useSite(), useStatus().data?.roles.owner];
  const labelOf = (address: Address) => (address === owner ? "owner" : nameOf(site, address));
  return <Choices wanted={suggested ?? owner} labelOf={labelOf} onChosen={onChosen} />;
}

export function ConnectButton({ children }: { children: ReactNode }) {
  const { actor, actAs } = useCast();
  const disconnect = useDisconnect();
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button className="button gap-2" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {children}
      </button>
      {isOpen && (
        <Dialog title="Who signs" onClose={close}>
          {actor && (
            <p>
              <Named address={actor.address} />
            </p>
          )}
          <Signers onChosen={close} />
          <div className="flex justify-end gap-2">
            {actor && (
              <button className="button" onClick={() => (actAs(), disconnect.mutate({}), close())}>
                Disconnect
              </button>
            )}
            <button className="button" onClick={close}>
              Close
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function Account() {
  const { actor } = useCast();
  return (
    <ConnectButton>
      <span className={`truncate sm:max-w-48 ${actor?.isUnlocked ? "max-w-20" : "max-w-40"}`}>
        {actor ? <Sentence brief>{actor.address}</Sentence> : "Connect"}
      </span>
      {actor?.isUnlocked && <Badge tone="warn">sandbox key</Badge>}
    </ConnectButton>
  );
}
