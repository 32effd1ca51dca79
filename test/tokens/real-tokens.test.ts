import { maxUint256, parseAbi, zeroHash } from "viem";
import { expect, test } from "vitest";
import { accounts, CHAIN_ID, contractAt, now, rpc } from "../support/contracts/chain.ts";
import { deployFiatToken, installPermit2 } from "../support/real-tokens.ts";

const { issuer, wallet, relayer, stranger } = accounts;
const chain = { request: ({ method, params }) => rpc(method, ...params) };
const deployed = await deployFiatToken(chain, issuer.address);
const usdc = contractAt(deployed.abi, deployed.address);
await deployed.asIssuer("mint", wallet.address, 100n);

const fields = (list) => list.split(", ").map((field) => ({ type: field.split(" ")[0], name: field.split(" ")[1] }));

test("Circle's token moves by an authorization that is signed for USDC's domain", async () => {
  const message = {
    from: wallet.address,
    to: stranger.address,
    value: 7n,
    validAfter: 0n,
    validBefore: BigInt(now() + 60),
    nonce: zeroHash,
  };
  const signature = await wallet.signTypedData({
    domain: { name: "USD Coin", version: "2", chainId: CHAIN_ID, verifyingContract: usdc.address },
    types: {
      TransferWithAuthorization: fields(
        "address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce",
      ),
    },
    primaryType: "TransferWithAuthorization",
    message,
  });
  await usdc.send(relayer, "transferWithAuthorization", ...Object.values(message), signature);
  expect(await usdc.read("balanceOf", stranger.address)).toBe(7n);
});

test("Permit2 moves a token by a permit that is signed for its usual address", async () => {
  const abi = parseAbi([
    "struct TokenPermissions { address token; uint256 amount; }",
    "struct Permit { TokenPermissions permitted; uint256 nonce; uint256 deadline; }",
    "function permitTransferFrom(Permit, (address, uint256), address, bytes)",
  ]);
  const permit2 = contractAt(abi, await installPermit2(chain));
  await usdc.send(wallet, "approve", permit2.address, maxUint256);
  const permit = { permitted: { token: usdc.address, amount: 9n }, nonce: 1n, deadline: BigInt(now() + 60) };
  const signature = await wallet.signTypedData({
    domain: { name: "Permit2", chainId: CHAIN_ID, verifyingContract: permit2.address },
    types: {
      PermitTransferFrom: fields("TokenPermissions permitted, address spender, uint256 nonce, uint256 deadline"),
      TokenPermissions: fields("address token, uint256 amount"),
    },
    primaryType: "PermitTransferFrom",
    message: { ...permit, spender: relayer.address },
  });
  await permit2.send(relayer, "permitTransferFrom", permit, [relayer.address, 9n], wallet.address, signature);
  expect(await usdc.read("balanceOf", relayer.address)).toBe(9n);
});
