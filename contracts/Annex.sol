// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Multicall} from "@openzeppelin/contracts/utils/Multicall.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {Additions} from "./libraries/Additions.sol";
import {Batches} from "./libraries/Batches.sol";
import {Controls} from "./libraries/Controls.sol";
import {Grants} from "./libraries/Grants.sol";
import {Imports} from "./libraries/Imports.sol";
import {Mandates} from "./libraries/Mandates.sol";
import {Names} from "./libraries/Names.sol";
import {Nonces} from "./libraries/Nonces.sol";
import {Repeats} from "./libraries/Repeats.sol";
import {Trades} from "./libraries/Trades.sol";
import {Views} from "./libraries/Views.sol";
import {Wallets} from "./libraries/Wallets.sol";
import {Window} from "./libraries/Window.sol";
import {Budget, Conditions, Name} from "./types/Conditions.sol";
import {Relayed, Settlement, Trade} from "./types/Intents.sol";
import {Classification, GrantTerms, Limits, Mandate} from "./types/Mandate.sol";
import {Past} from "./types/Past.sol";
import {Commit, Role, Standing, State} from "./types/State.sol";
import {GrantDetails, GrantView, MandateDetails, MarkView, Paid, Status, TokenView} from "./types/Views.sol";

/// @title Annex
/// @notice The rest of ICovenant, which every Covenant on a chain shares and runs on its own storage.
/// @dev Called directly it has no owner, no grant and no Vault, so it does nothing. `multicall` and `relay` take no
/// lock, since each call that they make takes it.
contract Annex is Multicall, ReentrancyGuardTransient {
    using SafeERC20 for IERC20;
    using Window for Window.Spends;

    State private s;

    function relay(Relayed[] calldata intents) external returns (bool[] memory decided) {
        return Batches.relay(intents);
    }

    function rescue(address token) external nonReentrant returns (uint256 amount) {
        amount = IERC20(token).balanceOf(address(this));
        IERC20(token).safeTransfer(address(s.vault), amount);
    }

    function issueGrant(uint32 parent, GrantTerms calldata terms) external nonReentrant returns (uint32 id) {
        return Grants.issue(s, parent, terms, new Budget[](0));
    }

    function issueGrantWithBudgets(
        uint32 parent,
        GrantTerms calldata terms,
        Budget[] calldata budgets
    ) external nonReentrant returns (uint32 id) {
        return Grants.issue(s, parent, terms, budgets);
    }

    function editGrant(uint32 id, GrantTerms calldata terms, Budget[] calldata budgets) external nonReentrant {
        Grants.edit(s, id, terms, budgets);
    }

    function rotateGrant(uint32 id, address key) external nonReentrant {
        Grants.rotate(s, id, key);
    }

    function revokeGrant(uint32 id) external nonReentrant {
        Grants.revoke(s, id);
    }

    function enrolWallet(address wallet) external nonReentrant {
        Wallets.enrol(s, wallet);
    }

    function acceptEnrolment() external nonReentrant {
        Wallets.accept(s);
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
        Mandates.set(s, mandate_);
    }

    function addPayee(address payee) external nonReentrant {
        Mandates.addPayee(s, payee);
    }

    function setConditions(Conditions calldata conditions) external nonReentrant {
        Additions.setConditions(s, conditions);
    }

    function setBudgets(Budget[] calldata budgets) external nonReentrant {
        Additions.setBudgets(s, budgets);
    }

    function permitFreeSales(bool permitted) external nonReentrant {
        Additions.permitFreeSales(s, permitted);
    }

    function setName(address account, string calldata name) external nonReentrant {
        Names.set(s, account, name);
    }

    function importPast(Past calldata past) external nonReentrant {
        Imports.importPast(s, past);
    }

    function setOwnerLimits(Limits calldata limits) external nonReentrant {
        Mandates.setOwnerLimits(s, limits);
    }

    function classifyTokens(Classification[] calldata classifications) external nonReentrant {
        Mandates.classify(s, classifications);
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
        return Controls.checkSolvency(s, token);
    }

    function clearDeficit(address token) external nonReentrant {
        Controls.clearDeficit(s, token);
    }

    function previewDecision(
        Trade calldata /* intent */
    ) external view returns (bytes32 hash, uint32 reasons, uint256 usd) {
        return Trades.preview(s, s.vault, msg.data[4:]);
    }

    function status() external view returns (Status memory) {
        return Views.status(s);
    }

    function mandate() external view returns (Mandate memory) {
        return s.mandate;
    }

    function mandateDetails() external view returns (MandateDetails memory) {
        return Views.mandateDetails(s);
    }

    /// @return meter The running totals, and the part of them that has left the last 24 hours.
    /// @return groups The groups that still count, oldest first, each with the running totals after it.
    function usage() external view returns (Window.Meter memory meter, Window.Group[] memory groups) {
        return s.spends.current();
    }

    function tokenOf(address token) external view returns (TokenView memory) {
        return Views.tokenOf(s, token);
    }

    function standingOf(address payee) external view returns (Standing) {
        return s.payees[payee].standing;
    }

    function grantOf(
        uint32 id
    ) external view returns (GrantView memory grant, address[] memory payees, address[] memory tokens) {
        return (Views.grantOf(s, id), s.scopes[id].payees, s.scopes[id].tokens);
    }

    function grantDetails(uint32 id) external view returns (GrantDetails memory) {
        return Views.grantDetails(s, id);
    }

    function isNonceUsed(uint32 grant, uint32 nonce) external view returns (bool) {
        return Nonces.isUsed(s, s.grants[grant], grant, nonce);
    }

    /// @notice Every intent that was ever held, in order. `markOf` tells whether it still is.
    function heldAt(uint256 index) external view returns (bytes32 intent) {
        return s.heldList[index];
    }

    function markOf(bytes32 intent) external view returns (MarkView memory) {
        return Views.markOf(s, intent);
    }

    /// @notice It may be forgotten once the repeat window that it was made under has passed.
    function lastPaid(bytes32 fingerprint) external view returns (Paid memory) {
        return Repeats.lastPaid(s, fingerprint);
    }

    function commitsOf(address wallet) external view returns (Commit memory latest, Commit[] memory cancelledBuys) {
        return (Wallets.latestOf(s.commits[wallet]), s.commits[wallet].cancelledBuys);
    }

    function names() external view returns (Name[] memory) {
        return Names.list(s);
    }

    function lastNamed(string calldata name) external view returns (address) {
        return Names.lastNamed(s, name);
    }
}
