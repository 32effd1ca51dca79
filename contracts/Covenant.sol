// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {ICovenant} from "./interfaces/ICovenant.sol";
import {Bounds} from "./libraries/Bounds.sol";
import {AnnexLink, Links, ViewsLink} from "./libraries/Links.sol";
import {Payments} from "./libraries/Payments.sol";
import {Record} from "./libraries/Record.sol";
import {Trades} from "./libraries/Trades.sol";
import {Oracle} from "./Oracle.sol";
import {Decision} from "./types/Decision.sol";
import {Payment, Trade} from "./types/Intents.sol";
import {Limits} from "./types/Mandate.sol";
import {State} from "./types/State.sol";
import {Vault} from "./Vault.sol";

/// @title Covenant
/// @notice See ICovenant. It holds what agents call most, and hands the rest to the `Annex`. There is no upgrade key:
/// the Annex and the libraries are linked for good at deployment.
/// @dev Every change of state takes the one lock, so nothing comes between a decision, its transfers and its charge.
contract Covenant is ReentrancyGuardTransient {
    using Record for Record.Head;

    uint256 public constant VERSION = 2;
    Vault public immutable vault = new Vault();
    uint256 public immutable createdIn = block.number;

    State private s;

    /// @notice The owner starts as the governor too. Until a mandate is set, every intent is denied.
    /// @param oracle Zero for a Covenant that only pays.
    constructor(address owner_, address oracle) {
        require(address(AnnexLink).code.length != 0 && address(ViewsLink).code.length != 0, ICovenant.NoSharedCode());
        address updater = oracle == address(0) ? address(0) : Oracle(oracle).updater();
        require(owner_ != address(0) && owner_ != updater, ICovenant.KeyInUse(owner_));
        (s.roles.owner, s.roles.governor, s.roles.oracle, s.roles.updater) = (owner_, owner_, oracle, updater);
        (s.vault, s.feed.oracle) = (vault, oracle);
        s.ownerLimits = Limits(Bounds.USD, Bounds.USD, Bounds.USD, Bounds.NO_THRESHOLD, Bounds.ACTIONS_PER_DAY);
        s.head.append(Record.Kind.Created, abi.encode(block.chainid, this, vault, owner_, oracle, updater, VERSION));
    }

    // solhint-disable-next-line payable-fallback
    fallback() external {
        Links.handOver(address(AnnexLink));
    }

    function pay(
        Payment calldata payment,
        bytes calldata signature,
        bytes calldata guardPass
    ) external nonReentrant returns (uint32 reasons) {
        Decision memory decision;
        Payments.Facts memory facts;
        decide(payment, guardPass, decision, facts);
        Payments.pay(s, vault, payment.payouts, signature, guardPass, decision, facts);
        return uint32(decision.reasons);
    }

    function trade(Trade calldata intent, bytes calldata signature) external nonReentrant returns (uint32 reasons) {
        return Trades.submit(s, vault, asSent(intent), signature);
    }

    function previewDecision(
        Payment calldata payment,
        bytes calldata guardPass
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        Decision memory decision;
        Payments.Facts memory facts;
        decide(payment, guardPass, decision, facts);
        return (decision.intent, uint32(decision.reasons), decision.usd);
    }

    /// @dev The Vault asks this before a withdrawal, which so depends on no shared code.
    function owner() external view returns (address) {
        return s.roles.owner;
    }

    /// @dev The call's arguments, which begin with the intent. Encoding it afresh for the library would cost more.
    function asSent(Trade calldata) private pure returns (bytes calldata) {
        return msg.data[4:];
    }

    /// @dev Called from two places, `Payments.decide` would be compiled twice.
    function decide(
        Payment calldata payment,
        bytes calldata guardPass,
        Decision memory decision,
        Payments.Facts memory facts
    ) private view {
        Payments.decide(s, vault, payment, guardPass, decision, facts);
    }
}
