// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Multicall} from "@openzeppelin/contracts/utils/Multicall.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {Additions} from "./libraries/Additions.sol";
import {Approvals} from "./libraries/Approvals.sol";
import {Batches} from "./libraries/Batches.sol";
import {Controls} from "./libraries/Controls.sol";
import {Grants} from "./libraries/Grants.sol";
import {Imports} from "./libraries/Imports.sol";
import {Links, ViewsLink} from "./libraries/Links.sol";
import {Mandates} from "./libraries/Mandates.sol";
import {Marks} from "./libraries/Marks.sol";
import {Names} from "./libraries/Names.sol";
import {References} from "./libraries/References.sol";
import {Tabs} from "./libraries/Tabs.sol";
import {TabUse} from "./libraries/TabUse.sol";
import {Wallets} from "./libraries/Wallets.sol";
import {Budget, Conditions} from "./types/Conditions.sol";
import {Approval, ReferencedPayment, Rejection, Relayed, Settlement, TabPayment} from "./types/Intents.sol";
import {Classification, GrantTerms, Limits, Mandate} from "./types/Mandate.sol";
import {Past} from "./types/Past.sol";
import {Role, State} from "./types/State.sol";

/// @title Annex
/// @notice ICovenant's other calls, which every Covenant on a chain shares and runs on its own storage. It hands the
/// rest on to `Views`.
/// @dev Called directly it has no owner, no grant and no Vault, so it does nothing. `multicall`, `relay` and
/// `voteAndRelay` take no lock, since each call that they make takes it.
contract Annex is Multicall, ReentrancyGuardTransient {
    using SafeERC20 for IERC20;

    State private s;

    // solhint-disable-next-line payable-fallback
    fallback() external {
        Links.handOver(address(ViewsLink));
    }

    function relay(Relayed[] calldata intents) external returns (bool[] memory decided) {
        return Batches.relay(intents);
    }

    function payWithReference(
        ReferencedPayment calldata intent,
        bytes calldata signature,
        bytes calldata guardPass
    ) external nonReentrant returns (uint32 reasons) {
        return References.pay(s, intent, signature, guardPass);
    }

    function fundTab(
        TabPayment calldata intent,
        bytes calldata signature,
        bytes calldata guardPass
    ) external nonReentrant returns (uint32 reasons) {
        return Tabs.fund(s, intent, signature, guardPass);
    }

    function closeTab(address tab) external nonReentrant returns (uint256 returned) {
        return TabUse.close(s, tab);
    }

    function setSpenders(address[] calldata spenders) external nonReentrant {
        TabUse.setSpenders(s, spenders);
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
        Approvals.approve(s, intent, until);
    }

    function vote(Approval[] calldata approvals) public nonReentrant {
        for (uint256 i; i < approvals.length; ++i) Approvals.vote(s, approvals[i]);
    }

    function voteAndRelay(Approval[] calldata approvals, Relayed calldata intent) external returns (bool decided) {
        vote(approvals);
        Marks.carry(approvals[0].intent);
        decided = Batches.attempt(intent.data, intent.gas);
        Marks.carry(0);
    }

    function reject(Rejection calldata rejection) external nonReentrant {
        Approvals.reject(s, rejection);
    }

    function setApprovers(address[] calldata accounts, uint8 quorum) external nonReentrant {
        Approvals.setApprovers(s, accounts, quorum);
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
}
