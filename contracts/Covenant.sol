// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {ICovenant} from "./interfaces/ICovenant.sol";
import {Bounds} from "./libraries/Bounds.sol";
import {Controls} from "./libraries/Controls.sol";
import {Grants} from "./libraries/Grants.sol";
import {Mandates} from "./libraries/Mandates.sol";
import {Nonces} from "./libraries/Nonces.sol";
import {Payments} from "./libraries/Payments.sol";
import {Record} from "./libraries/Record.sol";
import {Trades} from "./libraries/Trades.sol";
import {Wallets} from "./libraries/Wallets.sol";
import {Window} from "./libraries/Window.sol";
import {Oracle} from "./Oracle.sol";
import {Decision} from "./types/Decision.sol";
import {Payment, Settlement, Trade} from "./types/Intents.sol";
import {Classification, GrantTerms, Limits, Mandate} from "./types/Mandate.sol";
import {Commit, Grant, Mark, Paid, Role, Roles, State, Terms, Token} from "./types/State.sol";
import {Vault} from "./Vault.sol";

/// @title Covenant
/// @notice See ICovenant. It has no proxy and no upgrade key, and its libraries are linked for good at deployment.
/// @dev Every change of state takes the one lock, so nothing comes between a decision, its transfers and its charge.
contract Covenant is ICovenant, ReentrancyGuardTransient {
    using Record for Record.Head;
    using Window for Window.Spends;

    struct Status {
        Record.Head head;
        Terms terms;
        Limits limits;
        Limits ownerLimits;
        Roles roles;
        bool guardDisabled;
        uint32 grantCount;
        uint256 heldCount;
        address[] tokens;
    }

    uint256 public constant VERSION = 1;
    Vault public immutable vault = new Vault();
    uint256 public immutable createdIn = block.number;

    State private s;

    /// @notice The owner starts as the governor too. Until a mandate is set, every intent is denied.
    constructor(address owner_, address oracle) {
        address updater = Oracle(oracle).updater();
        require(owner_ != address(0) && owner_ != updater, KeyInUse(owner_));
        (s.roles.owner, s.roles.governor, s.roles.oracle, s.roles.updater) = (owner_, owner_, oracle, updater);
        s.feed.oracle = oracle;
        s.ownerLimits = Limits(Bounds.USD, Bounds.USD, Bounds.USD, Bounds.NO_THRESHOLD, Bounds.ACTIONS_PER_DAY);
        s.head.append(Record.Kind.Created, abi.encode(block.chainid, this, vault, owner_, oracle, updater));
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

    function issueGrant(uint32 parent, GrantTerms calldata terms) external nonReentrant returns (uint32 id) {
        return Grants.issue(s, parent, terms);
    }

    function revokeGrant(uint32 id) external nonReentrant {
        Grants.revoke(s, id);
    }

    function enrolWallet(address wallet) external nonReentrant {
        Wallets.enrol(s, vault, wallet);
    }

    function acceptEnrolment() external nonReentrant {
        Wallets.accept(s, vault);
    }

    function settle(Settlement calldata settlement) external nonReentrant {
        Wallets.settle(s, settlement);
    }

    function cancel(uint32 commit) external nonReentrant {
        Wallets.cancel(s, commit);
    }

    function declare(bytes32 txHash, uint64 blockNumber) external nonReentrant {
        Wallets.declare(s, txHash, blockNumber);
    }

    function setMandate(Mandate calldata mandate_) external nonReentrant {
        Mandates.set(s, vault, mandate_);
    }

    function setOwnerLimits(Limits calldata limits) external nonReentrant {
        Mandates.setOwnerLimits(s, limits);
    }

    function classifyTokens(Classification[] calldata classifications) external nonReentrant {
        Mandates.classify(s, vault, classifications);
    }

    function approve(bytes32 intent, uint32 until) external nonReentrant {
        Controls.approve(s, intent, until);
    }

    function acknowledge(bytes32 finding, string calldata note) external nonReentrant {
        Controls.acknowledge(s, finding, note);
    }

    function setOracle(address oracle) external nonReentrant {
        Controls.setOracle(s, oracle);
    }

    function proposeOwner(address account) external nonReentrant {
        Controls.propose(s, Role.Owner, account);
    }

    function acceptOwner() external nonReentrant {
        Controls.acceptOwner(s);
    }

    function proposeGovernor(address account) external nonReentrant {
        Controls.propose(s, Role.Governor, account);
    }

    function acceptGovernor() external nonReentrant {
        Controls.acceptGovernor(s);
    }

    function setGuardian(address guardian) external nonReentrant {
        Controls.setGuardian(s, guardian);
    }

    function freeze() external nonReentrant {
        Controls.freeze(s);
    }

    function unfreeze() external nonReentrant {
        Controls.unfreeze(s);
    }

    function disableGuard() external nonReentrant {
        Controls.disableGuard(s);
    }

    function checkSolvency(address token) external nonReentrant returns (bool solvent) {
        return Controls.checkSolvency(s, vault, token);
    }

    function clearDeficit(address token) external nonReentrant {
        Controls.clearDeficit(s, vault, token);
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

    function previewDecision(Trade calldata intent) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        return Trades.preview(s, vault, asSent(intent));
    }

    function owner() external view returns (address) {
        return s.roles.owner;
    }

    function status() external view returns (Status memory) {
        bool guardDisabled = s.isDisabled[s.mandate.guard];
        return
            Status(
                s.head,
                s.terms,
                s.limits,
                s.ownerLimits,
                s.roles,
                guardDisabled,
                s.grantCount,
                s.heldList.length,
                s.tokenList
            );
    }

    function mandate() external view returns (Mandate memory) {
        return s.mandate;
    }

    /// @return meter The running totals, and the part of them that has left the last 24 hours.
    /// @return groups The groups that still count, oldest first, each with the running totals after it.
    function usage() external view returns (Window.Meter memory meter, Window.Group[] memory groups) {
        meter = s.spends.current();
        groups = s.spends.live(meter);
    }

    function tokenOf(address token) external view returns (Token memory) {
        return s.tokens[token];
    }

    function grantOf(
        uint32 id
    ) external view returns (Grant memory grant, address[] memory payees, address[] memory tokens) {
        return (s.grants[id], s.scopes[id].payees, s.scopes[id].tokens);
    }

    function isNonceUsed(uint32 grant, uint32 nonce) external view returns (bool) {
        return Nonces.isUsed(s, s.grants[grant], grant, nonce);
    }

    /// @notice Every intent that was ever held, in order. `markOf` tells whether it still is.
    function heldAt(uint256 index) external view returns (bytes32 intent) {
        return s.heldList[index];
    }

    function markOf(bytes32 intent) external view returns (Mark memory) {
        return s.marks[intent];
    }

    function lastPaid(bytes32 fingerprint) external view returns (Paid memory) {
        return s.paid[fingerprint];
    }

    function commitsOf(address wallet) external view returns (Commit memory latest, Commit[] memory cancelledBuys) {
        return (Wallets.latestOf(s.commits[wallet]), s.commits[wallet].cancelledBuys);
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
